apiVersion: v1
kind: Service
metadata:
  name: gridroute
spec:
  selector:
    app.kubernetes.io/name: gridroute
  ports:
    - name: http
      port: 8080
      targetPort: http
