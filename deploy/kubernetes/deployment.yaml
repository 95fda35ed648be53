apiVersion: apps/v1
kind: Deployment
metadata:
  name: gridroute
spec:
  replicas: 3
  selector:
    matchLabels:
      app.kubernetes.io/name: gridroute
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  # Gives a new replica time to build its indexes before the next one is replaced.
  minReadySeconds: 15
  template:
    metadata:
      labels:
        app.kubernetes.io/name: gridroute
    spec:
      automountServiceAccountToken: false
      # Otherwise the Service adds GRIDROUTE_* variables of its own.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 20
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: gridroute
      containers:
        - name: gridroute
          image: gridroute
          ports:
            - name: http
              containerPort: 8080
          # GRIDROUTE_STORE, PGPASSWORD and GRIDROUTE_WRITE_KEY.
          envFrom:
            - secretRef:
                name: gridroute
          resources:
            requests:
              cpu: "2"
              memory: 2Gi
            limits:
              memory: 2Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          # Nothing is answered until the maps are loaded.
          startupProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 2
            failureThreshold: 150
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          # Keeps serving until the Service has stopped sending.
          lifecycle:
            preStop:
              exec:
                command: [sleep, "5"]
