# Needs the image in your registry, and a secret named blendd; see docs/deployment.md.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: blendd
spec:
  # The autoscaler owns the number of replicas.
  selector:
    matchLabels: {app.kubernetes.io/name: blendd}
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  template:
    metadata:
      labels: {app.kubernetes.io/name: blendd}
    spec:
      automountServiceAccountToken: false
      # More than shutdown-delay and drain together.
      terminationGracePeriodSeconds: 20
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: blendd}
      containers:
        - name: blendd
          image: registry.example.com/blendd:0.1.0
          ports:
            - {name: http, containerPort: 8080}
          envFrom:
            - secretRef: {name: blendd}
          env:
            # Requests still arrive until every node has heard that the pod is leaving.
            - {name: BLENDD_SHUTDOWN_DELAY, value: 5s}
          # blendd sizes its threads and its memory budget from the limits.
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {cpu: "2", memory: 1Gi}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
---
apiVersion: v1
kind: Service
metadata:
  name: blendd
spec:
  selector: {app.kubernetes.io/name: blendd}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: blendd
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: blendd}
  minReplicas: 2
  maxReplicas: 20
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 80}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: blendd
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: blendd}
