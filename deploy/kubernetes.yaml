# Two nodes on your own broker and database. See docs/production.md, which also makes the Secret.
apiVersion: v1
kind: ConfigMap
metadata:
  name: baton
data:
  application.yaml: |
    spring:
      rabbitmq:
        host: rabbitmq
        username: baton
      datasource:
        url: jdbc:postgresql://postgres/baton
        username: baton
    logging.structured.format.console: ecs
    baton:
      topics.orders.handler: log:orders
---
apiVersion: apps/v1
kind: StatefulSet # For the pods' names, which outlast restarts and so serve as node ids.
metadata:
  name: baton
spec:
  serviceName: baton-nodes
  replicas: 2
  # In an outage no node is ready, which must not keep the next from being started.
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      app.kubernetes.io/name: baton
  template:
    metadata:
      labels:
        app.kubernetes.io/name: baton
    spec:
      terminationGracePeriodSeconds: 90 # The longest handler timeout, and 60 s.
      # The Service "baton" would set BATON_PORT and the like, which a node reads as its settings.
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: baton
      containers:
        - name: baton
          image: registry.example.com/baton:0.2.0 # Built from deploy/Dockerfile.
          ports:
            - name: http
              containerPort: 8080
          env:
            - name: BATON_NODE_ID
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            - name: BATON_API_TOKEN
              valueFrom:
                secretKeyRef: {name: baton, key: api-token}
            - name: SPRING_RABBITMQ_PASSWORD
              valueFrom:
                secretKeyRef: {name: baton, key: broker-password}
            - name: SPRING_DATASOURCE_PASSWORD
              valueFrom:
                secretKeyRef: {name: baton, key: database-password}
          # Liveness, since readiness fails in an outage that no restart mends.
          startupProbe:
            httpGet: {path: /actuator/health/liveness, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /actuator/health/liveness, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /actuator/health/readiness, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            limits: {memory: 1Gi} # The image gives half of it to the heap.
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: settings, mountPath: /etc/baton, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: settings
          configMap: {name: baton}
        - name: tmp
          emptyDir: {}
---
# The API and the console, on the nodes that are ready.
apiVersion: v1
kind: Service
metadata:
  name: baton
spec:
  selector:
    app.kubernetes.io/name: baton
  ports:
    - {name: http, port: 8080, targetPort: http}
---
# Every node by its name, also one that is not ready, whose metrics and health say why.
apiVersion: v1
kind: Service
metadata:
  name: baton-nodes
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: baton
  ports:
    - {name: http, port: 8080, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: baton
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: baton
