apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: gridroute
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: gridroute
