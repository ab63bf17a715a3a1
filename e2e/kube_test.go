//go:build deploy

package e2e

import (
	"encoding/base64"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
)

// kube is a control plane with no node, and a namespace that enforces the restricted level. The test plays the kubelet.
type kube struct {
	shell
	// claims are the files of persistent volumes, by their claims' names.
	claims map[string]map[string]string
}

func startKube(t *testing.T) kube {
	sh := newShell(t)
	etcd, peer, address := "http://"+testenv.FreeAddress(t), "http://"+testenv.FreeAddress(t), testenv.FreeAddress(t)
	sh.startProgram("etcd", "--data-dir", t.TempDir(), "--listen-client-urls", etcd, "--advertise-client-urls", etcd,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default="+peer)
	cert, key := selfSigned(t)
	_, port, _ := net.SplitHostPort(address)
	sh.startProgram("kube-apiserver", "--etcd-servers", etcd, "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port", port,
		"--endpoint-reconciler-type=none", "--tls-cert-file", cert, "--tls-private-key-file", key, "--service-cluster-ip-range=10.0.0.0/24",
		"--token-auth-file", stacktest.WriteFile(t, "tokens.csv", "secret,admin,1,system:masters\n"),
		"--service-account-key-file", key, "--service-account-signing-key-file", key, "--service-account-issuer=https://127.0.0.1")
	config := stacktest.WriteFile(t, "kubeconfig", fmt.Sprintf(`{apiVersion: v1, kind: Config, current-context: test,
  clusters: [{name: test, cluster: {server: "https://%s", certificate-authority: %q}}], users: [{name: test, user: {token: secret}}],
  contexts: [{name: test, context: {cluster: test, user: test, namespace: data}}]}`, address, cert))
	k := kube{sh.with("KUBECONFIG="+config, "HOME="+sh.dir), map[string]map[string]string{}}
	testenv.Await(t, "the API server", func() bool { return k.startProgram("kubectl", "get", "--raw", "/readyz").wait() == 0 })
	k.startProgram("kube-controller-manager", "--kubeconfig", config, "--secure-port=0", "--leader-elect=false",
		"--controllers=serviceaccount,deployment,replicaset,statefulset,garbagecollector")
	k.apply(`{apiVersion: v1, kind: Namespace, metadata: {name: data, labels: {pod-security.kubernetes.io/enforce: restricted}}}`)
	return k
}

func (k kube) apply(manifest string) {
	k.tool("kubectl", "apply", "--filename", stacktest.WriteFile(k.t, "manifest.yaml", "---\n"+manifest))
}

func (k kube) get(what ...string) gjson.Result {
	return gjson.Parse(k.tool("kubectl", append([]string{"get", "--output=json", "--ignore-not-found"}, what...)...))
}

// pod waits for a controller to create one, which shows that it has been admitted.
func (k kube) pod(selector string) (spec gjson.Result) {
	testenv.Await(k.t, "a pod with "+selector, func() bool {
		spec = k.get("pods", "--selector", selector, "--sort-by=.metadata.creationTimestamp").Get("items|@reverse|0.spec")
		return spec.Exists()
	})
	return spec
}

// data returns a Secret's or a ConfigMap's.
func (k kube) data(kind, name string) map[string]string {
	data := map[string]string{}
	for key, value := range k.get(kind, name).Get("data").Map() {
		if data[key] = value.Str; kind == "secret" {
			data[key] = string(must(base64.StdEncoding.DecodeString(value.Str)))
		}
	}
	require.NotEmpty(k.t, data, "%s %s", kind, name)
	return data
}

// mount writes a pod's volumes under root, laid out with links as the kubelet does.
func (k kube) mount(pod gjson.Result, root string) {
	for _, mount := range pod.Get("containers.0.volumeMounts").Array() {
		volume, dir := pod.Get(`volumes.#(name=="`+mount.Get("name").Str+`")`), root+mount.Get("mountPath").Str
		var files map[string]string
		if name := volume.Get("secret.secretName"); name.Exists() {
			files = k.data("secret", name.Str)
		} else if name := volume.Get("configMap.name"); name.Exists() {
			files = k.data("configmap", name.Str)
		} else {
			files = k.claims[volume.Get("persistentVolumeClaim.claimName").Str]
		}
		require.NoError(k.t, os.MkdirAll(dir+"/..2025", 0o700))
		require.NoError(k.t, os.Symlink("..2025", dir+"/..data"))
		for name, text := range files {
			require.NoError(k.t, os.WriteFile(filepath.Join(dir, "..2025", name), []byte(text), 0o600))
			require.NoError(k.t, os.Symlink("..data/"+name, filepath.Join(dir, name)))
		}
	}
}

// runContainer starts the program with a container's arguments and environment. Only its paths and ports are moved.
func (k kube) runContainer(container gjson.Result, root string) *process {
	moved := strings.NewReplacer("/etc/analyst/", root+"/etc/analyst/")
	var env, args []string
	for _, source := range container.Get("envFrom.#.secretRef.name").Array() {
		for name, value := range k.data("secret", source.Str) {
			env = append(env, name+"="+moved.Replace(value))
		}
	}
	for _, variable := range container.Get("env").Array() {
		value := variable.Get("value").Str
		if reference := variable.Get("valueFrom.secretKeyRef"); reference.Exists() {
			value = k.data("secret", reference.Get("name").Str)[reference.Get("key").Str]
			require.True(k.t, value != "" || reference.Get("optional").Bool(), reference.Raw)
		}
		env = append(env, variable.Get("name").Str+"="+moved.Replace(value))
	}
	for _, arg := range container.Get("args").Array() {
		args = append(args, moved.Replace(arg.Str))
	}
	return newShell(k.t, env...).start(args...)
}

// runPod runs a pod's init containers, and then starts its own and passes its probes.
func (k kube) runPod(pod gjson.Result) *process {
	root, container := k.t.TempDir(), pod.Get("containers.0")
	k.mount(pod, root)
	for _, first := range pod.Get("initContainers").Array() {
		p := k.runContainer(first, root)
		require.Zero(k.t, p.wait(), p.stderr.String())
	}
	p := k.runContainer(container, root)
	for _, probe := range []string{"startupProbe", "livenessProbe", "readinessProbe"} {
		port := container.Get(`ports.#(name=="` + container.Get(probe+".httpGet.port").Str + `").containerPort`)
		require.Contains(k.t, k.help(container), "--ops-listen=\":"+port.String()+`"`, "the probe's port must be the default one")
		get(k.t, p.opsURL()+container.Get(probe+".httpGet.path").Str)
	}
	return p
}

func (k kube) help(container gjson.Result) string {
	var command []string
	for _, arg := range container.Get("args").Array() {
		command = append(command, arg.Str)
	}
	help, _ := k.run(0, append(command, "--help")...)
	return help
}

// release runs helm install or upgrade, and the migration hook for it.
func (k kube) release(verb string, args ...string) {
	helm := k.startProgram("helm", append([]string{verb, "analyst", deployDir + "/helm/analyst", "--set", "image.repository=analyst,image.tag=first"}, args...)...)
	var pod gjson.Result
	testenv.Await(k.t, "the hook", func() bool {
		require.NotContains(k.t, helm.stderr.String(), "Error")
		pod = k.get("job", "analyst-migrate").Get("spec.template.spec")
		return pod.Exists()
	})
	// No controller makes the Job's pod, so its admission is tried here.
	k.tool("kubectl", "create", "--dry-run=server", "--filename",
		stacktest.WriteFile(k.t, "pod.json", `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "hook"}, "spec": `+pod.Raw+`}`))
	root := k.t.TempDir()
	k.mount(pod, root)
	migration := k.runContainer(pod.Get("containers.0"), root)
	require.Zero(k.t, migration.wait(), migration.stderr.String())
	k.tool("kubectl", "patch", "job", "analyst-migrate", "--subresource=status", "--type=merge", "--patch", `{"status": {
		"startTime": "2025-01-01T00:00:00Z", "completionTime": "2025-01-01T00:00:01Z", "succeeded": 1,
		"conditions": [{"type": "SuccessCriteriaMet", "status": "True"}, {"type": "Complete", "status": "True"}]}}`)
	require.Zero(k.t, helm.wait(), helm.stderr.String())
}
