# Every Secret and ConfigMap named here must exist in the release's namespace. The chart holds no secret itself.

image:
  # Required: where you have pushed the image that deploy/Dockerfile builds.
  repository: ""
  # Required. Give each build its own, so that an upgrade migrates and replaces the pods.
  tag: ""
  pullPolicy: IfNotPresent
  # Names of Secrets.
  pullSecrets: []

database:
  # Required: a Secret with the key DATABASE_URL.
  secret: ""

nats:
  # Required, one or the other: servers separated by commas; or a Secret with the key NATS_URL, if that has a password.
  url: ""
  secret: ""
  # A Secret with the key nats.creds.
  credentialsSecret: ""
  # A Secret with the key ca.crt; and one with tls.crt and tls.key, for servers that want a client certificate.
  caSecret: ""
  clientCertificateSecret: ""
  # Servers that keep each stream, when it is created. Take 3 on a cluster.
  replicas: 1

warehouse:
  # Required: a Secret with WAREHOUSE_URL, and any WAREHOUSE_URL_<NAME>. Only workers get it, with all its keys.
  secret: ""
  # For each warehouse, a ConfigMap of context files, such as {default: analyst-context}. Changes need no restart.
  context: {}
  timezone: UTC
  # For a trial: each worker first loads the demo. The database's Secret must then be a superuser's, and have the
  # key ANALYST_DEMO_PASSWORD.
  demo: false

model:
  # A Secret with the key OPENAI_API_KEY. Only workers get it.
  secret: ""
  # A compatible server, and the model's name. Empty ones take the program's defaults.
  baseURL: ""
  name: ""

# An OTLP/HTTP address for traces, such as http://collector:4318.
tracesEndpoint: ""

api:
  replicas: 2
  # Further settings, such as ANALYST_OIDC_ISSUER. docs/running.md lists them.
  env: {}
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {memory: 512Mi}
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []

worker:
  # Unless it is autoscaled.
  replicas: 2
  # Investigations at once, in each pod.
  concurrency: 64
  # How long current steps may take after SIGTERM. The pod is given ten seconds more.
  graceSeconds: 20
  # Further settings, such as ANALYST_RETENTION.
  env: {}
  resources:
    requests: {cpu: 250m, memory: 256Mi}
    # The worker is told its limit, and has work wait rather than pass it.
    limits: {memory: 2Gi}
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  autoscaling:
    # none; keda, on queued plus running investigations; or hpa, on CPU, which does not see workers that wait for the model.
    kind: none
    minReplicas: 2
    # Each pod opens up to 10 connections, and PostgreSQL usually allows 100.
    maxReplicas: 6
    # For hpa.
    cpuPercent: 70

service:
  type: ClusterIP
  port: 80

ingress:
  enabled: false
  className: ""
  host: ""
  # A Secret with the host's certificate.
  tlsSecret: ""
  # Event streams need a proxy that does not buffer, and /chat one with a long read timeout.
  annotations: {}

networkPolicy:
  enabled: true
  # Who may reach the API, and who the metrics, as NetworkPolicy peers. An empty list is anyone.
  apiFrom: []
  metricsFrom: [{namespaceSelector: {}}]
  # Rules for where pods may connect, DNS included. An empty list is anywhere.
  apiEgress: []
  workerEgress: []

monitoring:
  # These two need the Prometheus Operator.
  serviceMonitor: false
  prometheusRule: false
  # ConfigMaps with the label that Grafana's sidecar looks for.
  dashboards: false
  # Labels for all three, such as the one by which your Prometheus selects them.
  labels: {}
