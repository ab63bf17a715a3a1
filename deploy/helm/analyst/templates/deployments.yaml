{{- $nats := .Values.nats }}
{{- if eq (empty $nats.url) (empty $nats.secret) }}{{ fail "set one of nats.url and nats.secret" }}{{ end }}
{{- $slack := .Values.slack }}
{{- if and $slack.enabled (not $slack.secret) }}{{ fail "slack.enabled needs slack.secret" }}{{ end }}
{{- range $component := include "analyst.components" . | splitList " " }}
{{- $values := get $.Values $component }}
{{- $part := dict "root" $ "values" $values }}
{{- $isWorker := eq $component "worker" }}
{{- $isAPI := eq $component "api" }}
{{- $isSlack := eq $component "slack" }}
{{- $env := dict "NATS_URL" $nats.url "NATS_REPLICAS" $nats.replicas "NATS_MAX_BYTES" $nats.maxBytes
  "OTEL_EXPORTER_OTLP_ENDPOINT" $.Values.tracesEndpoint "OTEL_SERVICE_NAME" (print "analyst-" $component) }}
{{- /* Each volume is mounted at /etc/analyst/NAME. */}}
{{- $volumes := dict }}
{{- with $nats.credentialsSecret }}
{{- $_ := set $volumes "nats-credentials" (dict "secret" (dict "secretName" .)) }}
{{- $_ := set $env "NATS_CREDS" "/etc/analyst/nats-credentials/nats.creds" }}
{{- end }}
{{- with $nats.caSecret }}
{{- $_ := set $volumes "nats-ca" (dict "secret" (dict "secretName" . "items" (list (dict "key" "ca.crt" "path" "ca.crt")))) }}
{{- $_ := set $env "NATS_CA" "/etc/analyst/nats-ca/ca.crt" }}
{{- end }}
{{- with $nats.clientCertificateSecret }}
{{- $_ := set $volumes "nats-client" (dict "secret" (dict "secretName" .)) }}
{{- $_ := merge $env (dict "NATS_CERT" "/etc/analyst/nats-client/tls.crt" "NATS_KEY_FILE" "/etc/analyst/nats-client/tls.key") }}
{{- end }}
{{- $_ := set $env "ANALYST_DAILY_TOKENS" $.Values.dailyTokens }}
{{- $_ := set $env "ANALYST_PUBLIC_URL" $.Values.signIn.publicURL }}
{{- if $isWorker }}
{{- $_ := merge $env (dict "ANALYST_CONCURRENCY" $values.concurrency "ANALYST_GRACE" (print $values.graceSeconds "s")
  "ANALYST_TIMEZONE" $.Values.warehouse.timezone) }}
{{- $model := $.Values.model }}
{{- /* YAML reads a bare off as false. */}}
{{- $effort := ternary "off" $model.reasoningEffort (kindIs "bool" $model.reasoningEffort) }}
{{- range $name, $value := dict "OPENAI_BASE_URL" $model.baseURL "OPENAI_MODEL" $model.name "ANALYST_MODEL_API" $model.api
  "ANALYST_REASONING_EFFORT" $effort "ANALYST_HOSTED_TOOLS" $model.hostedTools }}
{{- $_ := set $env $name $value }}
{{- end }}
{{- $contexts := deepCopy $.Values.warehouse.contextPaths }}
{{- range $warehouse, $configMap := $.Values.warehouse.context }}
{{- $volume := print "context-" (replace "_" "-" $warehouse) }}
{{- $_ := set $volumes $volume (dict "configMap" (dict "name" $configMap)) }}
{{- $_ := set $contexts $warehouse (prepend (dig $warehouse list $contexts) (print "/etc/analyst/" $volume)) }}
{{- end }}
{{- if $.Values.warehouse.demo }}
{{- $_ := set $volumes "demo" (dict "emptyDir" dict) }}
{{- $_ := set $contexts "default" (prepend (dig "default" list $contexts) "/etc/analyst/demo") }}
{{- end }}
{{- range $warehouse, $paths := $contexts }}
{{- $suffix := ternary "" (print "_" (upper $warehouse)) (eq $warehouse "default") }}
{{- $_ := set $env (print "DATA_AGENT_CONTEXT" $suffix) (join "," $paths) }}
{{- end }}
{{- end }}
{{- if not $isAPI }}
{{- $_ := set $env "ANALYST_SLACK_API_URL" $slack.apiURL }}
{{- end }}
{{- with and (not $isSlack) (dig "limits" "memory" "" $values.resources) }}
{{- $_ := set $env (printf "ANALYST_%s_MEMORY" (upper $component)) . }}
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "analyst.name" $ }}-{{ $component }}
  labels: {{- include "analyst.labels" $ | nindent 4 }}
spec:
  {{- if or (not $isWorker) (eq $.Values.worker.autoscaling.kind "none") }}
  replicas: {{ $values.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 25%}
  selector:
    matchLabels: {{- include "analyst.selector" $ | nindent 6 }}
      app.kubernetes.io/component: {{ $component }}
  template:
    metadata:
      annotations: {{ toJson $values.podAnnotations }}
      labels: {{- include "analyst.labels" $ | nindent 8 }}
        app.kubernetes.io/component: {{ $component }}
    spec:
      {{- include "analyst.pod" $part | nindent 6 }}
      terminationGracePeriodSeconds: {{ ternary (add $.Values.worker.graceSeconds 10) 20 $isWorker }}
      topologySpreadConstraints:
        {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "analyst.selector" $ | nindent 14 }}
              app.kubernetes.io/component: {{ $component }}
        {{- end }}
      {{- if and $isWorker (or $.Values.warehouse.demo $values.initContainers) }}
      initContainers:
        {{- range $values.initContainers }}
        - {{ mergeOverwrite (include "analyst.lockedDown" $ | fromYaml) . | toJson }}
        {{- end }}
        {{- if $.Values.warehouse.demo }}
        - name: demo
          args: [demo, --context-file, /etc/analyst/demo/context.yaml]
          {{- include "analyst.container" $part | nindent 10 }}
          env:
            {{- include "analyst.secretEnv" (list "DATABASE_URL" $.Values.database.secret) | indent 12 }}
            {{- include "analyst.secretEnv" (list "ANALYST_DEMO_PASSWORD" $.Values.database.secret) | indent 12 }}
          volumeMounts:
            - {name: demo, mountPath: /etc/analyst/demo}
            {{- include "analyst.extra" (list "extraVolumeMounts" $part) | indent 12 }}
        {{- end }}
      {{- end }}
      containers:
        - name: {{ $component }}
          args: [{{ $component }}{{ if $isSlack }}, serve{{ end }}]
          {{- include "analyst.container" $part | nindent 10 }}
          ports:
            - {name: ops, containerPort: 9090}
            {{- if $isAPI }}
            - {name: http, containerPort: 8000}
            {{- end }}
          env:
            {{- include "analyst.env" (mergeOverwrite $env $values.env) | indent 12 }}
            {{- include "analyst.secretEnv" (list "DATABASE_URL" $.Values.database.secret) | indent 12 }}
            {{- include "analyst.secretEnv" (list "NATS_URL" $nats.secret) | indent 12 }}
          {{- if not $isAPI }}
            {{- include "analyst.secretEnv" (list "ANALYST_SLACK_BOT_TOKEN" $slack.secret) | indent 12 }}
          {{- end }}
          {{- if $isSlack }}
            {{- include "analyst.secretEnv" (list "ANALYST_SLACK_APP_TOKEN" $slack.secret) | indent 12 }}
          {{- else if $isWorker }}
            {{- include "analyst.secretEnv" (list "OPENAI_API_KEY" $.Values.model.secret) | indent 12 }}
            {{- with $.Values.model.secret }}
            {{- range $name := list "OPENAI_ORG_ID" "OPENAI_PROJECT_ID" "OPENAI_CUSTOM_HEADERS" }}
            {{- if not (hasKey $values.env $name) }}
            - name: {{ $name }}
              valueFrom:
                secretKeyRef: {name: {{ quote $.Values.model.secret }}, key: {{ $name }}, optional: true}
            {{- end }}
            {{- end }}
            {{- end }}
          envFrom:
            - secretRef: {name: {{ quote $.Values.warehouse.secret }}}
          {{- else }}
            {{- include "analyst.secretEnv" (list "ANALYST_OIDC_CLIENT_SECRET" $.Values.signIn.secret) | indent 12 }}
          # Requests keep coming until every proxy has heard that the pod is going.
          lifecycle:
            preStop:
              sleep: {seconds: 5}
          {{- end }}
          startupProbe:
            httpGet: {path: /healthz, port: ops}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: ops}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: ops}
            periodSeconds: 5
            timeoutSeconds: 3
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            {{- range $name, $_ := $volumes }}
            - {name: {{ $name }}, mountPath: /etc/analyst/{{ $name }}, readOnly: true}
            {{- end }}
            {{- include "analyst.extra" (list "extraVolumeMounts" $part) | indent 12 }}
      volumes:
        - {name: tmp, emptyDir: {}}
        {{- range $name, $source := $volumes }}
        - {{ set $source "name" $name | toJson }}
        {{- end }}
        {{- include "analyst.extra" (list "extraVolumes" $part) | indent 8 }}
{{- end }}
