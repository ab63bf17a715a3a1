# Every Secret, ConfigMap and ServiceAccount named here must exist in the release's namespace.
# The chart holds no secret itself.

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
  # The most that the streams hold together, such as 1Gi. Synadia Cloud demands it.
  maxBytes: ""

warehouse:
  # Required: a Secret with WAREHOUSE_URL, and any WAREHOUSE_URL_<NAME>. Only workers get it, with all its keys.
  # For deliveries by email, add ANALYST_SMTP_URL and ANALYST_SMTP_FROM to it.
  secret: ""
  # For each warehouse, a ConfigMap of context files, such as {default: analyst-context}. Changes need no restart.
  context: {}
  # For each warehouse, files or folders in extra volumes, such as {default: [/dbt/manifest.json]}. They are for context
  # that is too large for a ConfigMap, which holds 1 MiB, and are read beside it.
  contextPaths: {}
  timezone: UTC
  # For a trial: each worker first loads the demo. The database's Secret must then be a superuser's, and have the
  # key ANALYST_DEMO_PASSWORD.
  demo: false

model:
  # A Secret with the key OPENAI_API_KEY, and any of OPENAI_ORG_ID, OPENAI_PROJECT_ID and OPENAI_CUSTOM_HEADERS.
  # Only workers get it.
  secret: ""
  # docs/models.md explains these. Empty ones take the program's defaults.
  baseURL: ""
  name: ""
  # responses or chat.
  api: ""
  reasoningEffort: ""
  # true or false.
  hostedTools: ""

# Each user's budget of tokens a day, or 0 for none. Empty takes the program's default.
dailyTokens: ""

signIn:
  # The address at which people reach the API, such as https://analyst.example.com.
  publicURL: ""
  # A Secret with the key ANALYST_OIDC_CLIENT_SECRET. Only the API gets it. The other settings go in api.env.
  secret: ""

# These three are for every pod, the migration's too. The volumes and their mounts are as in a Pod: for one, the file
# that a URL's sslrootcert names.
serviceAccountName: ""
extraVolumes: []
extraVolumeMounts: []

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
  # In place of the one above, and beside those above. The migration has them too.
  serviceAccountName: ""
  extraVolumes: []
  extraVolumeMounts: []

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
  # In place of the one above, and beside those above.
  serviceAccountName: ""
  extraVolumes: []
  extraVolumeMounts: []
  # Containers that run first, such as one that fetches a manifest into an extra volume. Each is locked down like the
  # worker, unless its securityContext says otherwise.
  initContainers: []
  autoscaling:
    # none; keda, on queued plus running investigations; or hpa, on CPU, which does not see workers that wait for the model.
    kind: none
    minReplicas: 2
    # Each pod opens up to 10 connections, and PostgreSQL usually allows 100.
    maxReplicas: 6
    # For hpa.
    cpuPercent: 70

slack:
  # A Secret with the key ANALYST_SLACK_BOT_TOKEN, with which workers deliver to Slack.
  secret: ""
  # Also take questions there, in a Deployment of its own. The Secret must then have ANALYST_SLACK_APP_TOKEN too.
  enabled: false
  # A proxy of Slack's API. Empty is Slack itself.
  apiURL: ""
  # Slack allows an app ten connections, and an upgrade needs some to spare.
  replicas: 1
  # The rest are as for the API.
  env: {}
  resources:
    requests: {cpu: 50m, memory: 128Mi}
    limits: {memory: 512Mi}
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  serviceAccountName: ""
  extraVolumes: []
  extraVolumeMounts: []

service:
  type: ClusterIP
  port: 80

ingress:
  enabled: false
  className: ""
  host: ""
  # A Secret with the host's certificate.
  tlsSecret: ""
  # Event streams need a proxy that does not buffer, and /chat one with a long read timeout. Uploads need bodies
  # of 50 MB.
  annotations: {}

networkPolicy:
  enabled: true
  # Who may reach the API, and who the metrics, as NetworkPolicy peers. An empty list is anyone.
  apiFrom: []
  metricsFrom: [{namespaceSelector: {}}]
  # Rules for where pods may connect, DNS included. An empty list is anywhere.
  apiEgress: []
  workerEgress: []
  slackEgress: []

monitoring:
  # These two need the Prometheus Operator.
  serviceMonitor: false
  prometheusRule: false
  # ConfigMaps with the label that Grafana's sidecar looks for.
  dashboards: false
  # Labels for all three, such as the one by which your Prometheus selects them.
  labels: {}
