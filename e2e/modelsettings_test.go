//go:build deploy

package e2e

import (
	"encoding/json"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"analyst/internal/app"
	"analyst/internal/testing/stacktest"
)

// modelSettings are the program's own, and those that OpenAI's library reads by itself.
func modelSettings(t *testing.T) []string {
	var names []string
	for _, field := range reflect.VisibleFields(reflect.TypeFor[app.ModelSettings]()) {
		if name := field.Tag.Get("env"); name != "" {
			names = append(names, name)
		}
	}
	require.Contains(t, names, "OPENAI_MODEL")
	return append(names, "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_CUSTOM_HEADERS")
}

func TestDeployComposePassesOnEveryModelSetting(t *testing.T) {
	sh := newShell(t)
	dotEnv := ""
	for _, name := range modelSettings(t) {
		dotEnv += name + "=my-" + name + "\n"
	}
	config := []string{"--file", deployDir + "/compose/compose.yaml", "config", "--format", "json"}
	fromFile := slices.Concat([]string{"--env-file", stacktest.WriteFile(t, ".env", dotEnv)}, config)
	for _, resolved := range []string{
		sh.with(strings.Fields(dotEnv)...).tool("docker-compose", config...), sh.tool("docker-compose", fromFile...),
	} {
		for _, name := range modelSettings(t) {
			assert.Equal(t, "my-"+name, gjson.Get(resolved, "services.worker.environment."+name).Str, "in compose.yaml")
		}
		assert.NotContains(t, gjson.Get(resolved, "services.api").Raw, "my-")
	}
}

// everyModelValue gives each of the chart's values under model something that its schema allows.
func everyModelValue(t *testing.T) string {
	values := map[string]any{}
	schema := must(os.ReadFile(deployDir + "/helm/analyst/values.schema.json"))
	for name, rule := range gjson.GetBytes(schema, "properties.model.properties").Map() {
		switch {
		case rule.Get("enum").Exists():
			values[name] = rule.Get("enum|@reverse|0").Value()
		case strings.Contains(rule.Get("type").Raw, "integer"):
			values[name] = max(1, rule.Get("minimum").Int())
		default:
			values[name] = "http://" + name
		}
	}
	return stacktest.WriteFile(t, "values.json", string(must(json.Marshal(map[string]any{"model": values}))))
}

// workerVariables renders the chart, and returns those of a worker by name.
func workerVariables(t *testing.T, valuesFile string) map[string]gjson.Result {
	chart := deployDir + "/helm/analyst"
	rendered := newShell(t).tool("helm", "template", chart, "--show-only", "templates/deployments.yaml",
		"--values", chart+"/trial-values.yaml", "--values", valuesFile,
		"--set", "image.repository=analyst,image.tag=first")
	variables := map[string]gjson.Result{}
	var deployment map[string]any
	for decoder := yaml.NewDecoder(strings.NewReader(rendered)); decoder.Decode(&deployment) == nil; {
		const path = `spec.template.spec.containers.#(name=="worker").env`
		for _, variable := range gjson.GetBytes(must(json.Marshal(deployment)), path).Array() {
			variables[variable.Get("name").Str] = variable
		}
	}
	return variables
}

func TestDeployTheChartHasAValueForEveryModelSetting(t *testing.T) {
	variables := workerVariables(t, everyModelValue(t))
	for _, name := range modelSettings(t) {
		assert.True(t, variables[name].Exists(), "no value under model sets %s", name)
	}
	assert.Equal(t, "false", variables["ANALYST_HOSTED_TOOLS"].Get("value").Str)

	variables = workerVariables(t, stacktest.WriteFile(t, "values.yaml", "model: {reasoningEffort: off}"))
	assert.Equal(t, "off", variables["ANALYST_REASONING_EFFORT"].Get("value").Str)
	assert.NotContains(t, variables, "ANALYST_HOSTED_TOOLS")
}
