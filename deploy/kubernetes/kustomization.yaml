# Three replicas on a PostgreSQL that you provide. See docs/replicas.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - deployment.yaml
  - service.yaml
  - disruption-budget.yaml
images:
  # Where you pushed the image that the Dockerfile builds.
  - name: gridroute
    newName: registry.example.com/gridroute
    newTag: 0.1.0
