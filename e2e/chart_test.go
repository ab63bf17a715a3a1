//go:build deploy

package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst/internal/local/demo"
	"analyst/internal/testing/modeltest"
	"analyst/internal/testing/slacktest"
	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
)

const apiPods, workerPods = "app.kubernetes.io/component=api", "app.kubernetes.io/component=worker"

const everyOption = `
database: {secret: state}
nats: {secret: state, credentialsSecret: nats, caSecret: nats, clientCertificateSecret: nats,
  replicas: 3, maxBytes: 256Mi}
warehouse: {secret: logins, context: {default: context, emea_2: context}, timezone: Europe/Berlin}
model: {secret: model, name: scripted}
dailyTokens: 70000000
signIn: {publicURL: "https://analyst.example.com", secret: oidc}
api: {env: {ANALYST_MAX_QUEUED: 1000000}}
worker: {autoscaling: {kind: keda}, env: {ANALYST_RETENTION: 90d, ANALYST_HOSTED_TOOLS: false}, tolerations: [{operator: Exists}]}
image: {pullSecrets: [registry]}
ingress: {enabled: true, host: analyst.example.com, className: any, tlsSecret: certificate}
networkPolicy: {workerEgress: [{ports: [{port: 443}]}]}
monitoring: {serviceMonitor: true, prometheusRule: true, dashboards: true, labels: {release: prometheus}}`

// define adds a kind with no schema, in place of one that KEDA or the Prometheus Operator would bring.
func (k kube) define(group, version, kind string) {
	name := strings.ToLower(kind) + "s"
	k.apply(fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %[1]s.%[2]s}, spec: {
  group: %[2]s, scope: Namespaced, names: {plural: %[1]s, kind: %[3]s}, versions: [{name: %[4]s, served: true, storage: true,
  schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`, name, group, kind, version))
	k.tool("kubectl", "wait", "--for=condition=Established", "crd/"+name+"."+group)
}

func (k kube) secret(name string, entries ...string) {
	for i := range entries {
		entries[i] = "--from-literal=" + entries[i]
	}
	k.tool("kubectl", append([]string{"create", "secret", "generic", name}, entries...)...)
}

// serve runs the API's and a worker's pods, and returns a user of them.
func (k kube) serve(database string) stacktest.User {
	server := k.runPod(k.pod(apiPods))
	k.runPod(k.pod(workerPods))
	return k.with("DATABASE_URL="+database).newUser("http://"+server.await(`"listen":"([^"]+)"`), "growth", "ana")
}

func TestDeployTheChartInstallsRunsUpgradesAndGoes(t *testing.T) {
	k, nats, database := startKube(t), startSecureCluster(t), testenv.Database(t)
	reader, _ := testenv.Warehouse(t, testenv.Awkward)
	model := modeltest.Start(t, modeltest.Steps(modeltest.Query("SELECT 42"), modeltest.Say("It is 42.")))
	read := func(file string) string { return string(must(os.ReadFile(file))) }
	k.secret("state", "DATABASE_URL="+database, "NATS_URL="+nats.url)
	k.secret("nats", "nats.creds="+read(nats.credentials), "ca.crt="+read(nats.cert), "tls.crt="+read(nats.cert), "tls.key="+read(nats.key))
	k.secret("logins", "WAREHOUSE_URL="+reader, "WAREHOUSE_URL_EMEA_2="+reader)
	k.secret("model", "OPENAI_API_KEY=sk-of-the-chart")
	k.secret("oidc", "ANALYST_OIDC_CLIENT_SECRET=of-the-page")
	k.tool("kubectl", "create", "configmap", "context", "--from-literal=team.yaml=metrics: [{name: answer, definition: From the ConfigMap.}]")
	k.define("keda.sh", "v1alpha1", "ScaledObject")
	k.define("monitoring.coreos.com", "v1", "ServiceMonitor")
	k.define("monitoring.coreos.com", "v1", "PrometheusRule")
	values := []string{"--values", stacktest.WriteFile(t, "values.yaml", everyOption), "--set", "model.baseURL=" + model.URL}

	k.release("install", values...)
	ana := k.serve(database)
	answer := ana.Ask("The answer?")
	assert.Equal(t, "It is 42.", answer.Answer)
	assert.Contains(t, ana.Share(answer.ID).URL, "https://analyst.example.com/shares/")
	assert.Contains(t, k.pod(apiPods).Raw, "ANALYST_OIDC_CLIENT_SECRET")
	assert.NotContains(t, k.pod(workerPods).Raw, "OIDC")
	for _, pods := range []string{apiPods, workerPods} {
		assert.Equal(t, "70000000", k.pod(pods).Get(`containers.0.env.#(name=="ANALYST_DAILY_TOKENS").value`).Str)
	}
	request := model.Requests()[0]
	assert.Equal(t, "Bearer sk-of-the-chart", request.Header.Get("Authorization"))
	assert.Equal(t, 1, strings.Count(request.Briefing, "From the ConfigMap."))
	assert.Contains(t, request.Briefing, "Europe/Berlin")
	assert.NotRegexp(t, "logins|OPENAI|WAREHOUSE", k.pod(apiPods).Raw)
	assert.EqualValues(t, 30, k.pod(workerPods).Get("terminationGracePeriodSeconds").Int())
	assert.Len(t, k.data("configmap", "analyst-dashboards"), 3)
	k.tool("promtool", "check", "rules", stacktest.WriteFile(t, "rules.json", k.get("prometheusrule", "analyst").Get("spec").Raw))
	testenv.Exec(t, database, k.get("scaledobject", "analyst-worker").Get("spec.triggers.0.metadata.query").Str)

	k.release("upgrade", append(values, "--set", "image.tag=next,worker.autoscaling.kind=hpa")...)
	testenv.Await(t, "a pod of the new image", func() bool { return strings.Contains(k.get("pods", "--selector", workerPods).Raw, "analyst:next") })
	assert.Equal(t, `["HorizontalPodAutoscaler"]`, k.get("hpa,scaledobjects").Get("items.#.kind").Raw)

	k.tool("helm", "uninstall", "analyst")
	testenv.Await(t, "everything to go", func() bool {
		return len(k.get("all,ingress,pdb,networkpolicies,configmaps,servicemonitors,prometheusrules",
			"--selector", "app.kubernetes.io/name=analyst").Get("items").Array()) == 0
	})
}

const ownVolumes = `
database: {secret: state}
nats: {secret: state}
warehouse: {secret: logins, context: {default: context}, contextPaths: {default: [/etc/analyst/dbt/manifest.json]}}
serviceAccountName: everyone
extraVolumes: [{name: ca, secret: {secretName: ca}}]
extraVolumeMounts: [{name: ca, mountPath: /etc/analyst/ca}]
worker:
  serviceAccountName: reader
  extraVolumes: [{name: dbt, persistentVolumeClaim: {claimName: dbt}}]
  extraVolumeMounts: [{name: dbt, mountPath: /etc/analyst/dbt}]
  initContainers: [{name: first, image: analyst, args: [version]}]`

func TestDeployOwnVolumesAndServiceAccounts(t *testing.T) {
	k, database := startKube(t), testenv.Database(t)
	reader, _ := testenv.Warehouse(t, "CREATE TABLE orders (id int)")
	model := modeltest.Start(t, modeltest.Steps(modeltest.Say("None.")))
	cert, _ := selfSigned(t)
	// A process does not start unless it can read the file, though this server then has no TLS.
	const withCA = "&sslmode=prefer&sslrootcert=/etc/analyst/ca/ca.crt"
	k.secret("ca", "ca.crt="+string(must(os.ReadFile(cert))))
	k.secret("state", "DATABASE_URL="+database+withCA, "NATS_URL="+testenv.NATS(t).URL()+"\n")
	k.secret("logins", "WAREHOUSE_URL="+reader+withCA+"\n")
	k.tool("kubectl", "create", "configmap", "context",
		"--from-literal=team.yaml=metrics: [{name: orders, definition: From the ConfigMap.}]")
	k.tool("kubectl", "create", "serviceaccount", "everyone")
	k.tool("kubectl", "create", "serviceaccount", "reader")
	k.claims["dbt"] = map[string]string{"manifest.json": `{
		"metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json"},
		"nodes": {"model.shop.orders": {
			"resource_type": "model", "name": "orders", "schema": "public", "description": "From the manifest."}},
		"macros": {"macro.shop.long": {"macro_sql": "` + strings.Repeat("x", 2<<20) + `"}}}`}

	values := stacktest.WriteFile(t, "values.yaml", ownVolumes)
	k.release("install", "--values", values, "--set", "model.baseURL="+model.URL)
	assert.Equal(t, "None.", k.serve(database).Ask("Which orders?").Answer)
	assert.Contains(t, model.Requests()[0].Briefing, "From the ConfigMap.")
	assert.Contains(t, model.Requests()[0].Briefing, "From the manifest.")
	assert.Equal(t, "everyone", k.pod(apiPods).Get("serviceAccountName").Str)
	assert.Equal(t, "reader", k.pod(workerPods).Get("serviceAccountName").Str)
	assert.Equal(t, "first", k.pod(workerPods).Get("initContainers.0.name").Str)
	assert.NotContains(t, k.pod(apiPods).Raw, "dbt")
}

const withSlack = `
database: {secret: state}
nats: {secret: state}
warehouse: {secret: logins}
signIn: {publicURL: "https://analyst.example.com"}
slack: {enabled: true, secret: slack}`

func TestDeploySlack(t *testing.T) {
	const slackPods = "app.kubernetes.io/component=slack"
	k, database, slack := startKube(t), testenv.Database(t), slacktest.Start(t)
	reader, _ := testenv.Warehouse(t, testenv.Awkward)
	model := modeltest.Start(t, modeltest.Steps(modeltest.Say("None.")))
	k.secret("state", "DATABASE_URL="+database, "NATS_URL="+testenv.NATS(t).URL())
	k.secret("logins", "WAREHOUSE_URL="+reader)
	k.secret("slack", "ANALYST_SLACK_BOT_TOKEN="+slacktest.BotToken, "ANALYST_SLACK_APP_TOKEN="+slacktest.AppToken)

	k.release("install", "--values", stacktest.WriteFile(t, "values.yaml", withSlack),
		"--set", "model.baseURL="+model.URL+",slack.apiURL="+slack.URL)
	for _, pods := range []string{slackPods, workerPods} {
		require.Equal(t, slack.URL, k.pod(pods).Get(`containers.0.env.#(name=="ANALYST_SLACK_API_URL").value`).Str)
	}
	k.serve(database)
	k.runPod(k.pod(slackPods))
	k.with("DATABASE_URL="+database).run(0, "slack", "link", "U0ANA", "--team", "growth", "--user", "ana")
	slack.AddUser("U0ANA", "")
	slack.Send(slack.DirectMessage("U0ANA", "", "Which orders?"))

	link := slack.Await("None.").Button("Open in analyst").Get("url").Str
	assert.Contains(t, link, "https://analyst.example.com/sessions/")
	assert.NotRegexp(t, "logins|OPENAI|OIDC", k.pod(slackPods).Raw)
	assert.NotContains(t, k.pod(apiPods).Raw, "SLACK")
	assert.Contains(t, k.pod(workerPods).Raw, "ANALYST_SLACK_BOT_TOKEN")
	assert.NotContains(t, k.pod(workerPods).Raw, "ANALYST_SLACK_APP_TOKEN")
	assert.True(t, k.get("networkpolicy", "analyst-slack").Exists())
}

func TestDeployTheTrialInstall(t *testing.T) {
	k := startKube(t)
	k.tool("helm", "install", "trial", deployDir+"/helm/trial")
	k.pod("app.kubernetes.io/name=analyst-trial-postgres")
	k.pod("app.kubernetes.io/name=analyst-trial-nats")
	secret := k.data("secret", "analyst-trial")
	k.tool("helm", "upgrade", "trial", deployDir+"/helm/trial")
	require.Equal(t, secret, k.data("secret", "analyst-trial"), "an upgrade keeps the passwords")

	// The test's own servers stand in for the two pods.
	database := testenv.Database(t)
	k.tool("kubectl", "patch", "secret", "analyst-trial", "--patch", fmt.Sprintf(`{"stringData": {"DATABASE_URL": %q, "NATS_URL": %q, "WAREHOUSE_URL": %q}}`,
		database, testenv.NATS(t).URL(), testenv.Postgres(t).LoginURL(demo.Reader, secret["ANALYST_DEMO_PASSWORD"], demo.Database)))
	k.release("install", "--values", deployDir+"/helm/analyst/trial-values.yaml")
	assert.Len(t, k.serve(database).Ask(demoQuestion).Charts, 1)
}

func TestDeployMistakenValuesAreRefused(t *testing.T) {
	for mistake, says := range map[string]string{
		"worker.replica=3": "replica", "service.port=70000": "port", "database.secret=": "secret", "nats.url=nats://a": "one of nats.url and nats.secret",
		"model.api=rest": "api", "nats.maxBytes=plenty": "maxBytes", "extraVolumes[0].nmae=a": "name",
		"worker.autoscaling.kind=yes": "kind", "ingress.enabled=true": "ingress.host is required",
		"slack.enabled=true": "needs slack.secret",
	} {
		helm := newShell(t).startProgram("helm", "template", deployDir+"/helm/analyst",
			"--values", deployDir+"/helm/analyst/trial-values.yaml", "--set", "image.repository=analyst,image.tag=first,"+mistake)
		assert.NotZero(t, helm.wait(), mistake)
		assert.Contains(t, helm.stderr.String(), says)
	}
}
