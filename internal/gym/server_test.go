package gym_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

func serve(t testing.TB) string {
	server := httptest.NewServer(newGym(t).Handler("test"))
	t.Cleanup(server.Close)
	return server.URL
}

func connect(t testing.TB, url string) (send func(string) gjson.Result) {
	conn, _, err := websocket.Dial(t.Context(), url+"/ws", nil)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.CloseNow() })
	return func(message string) gjson.Result {
		assert.NoError(t, conn.Write(context.Background(), websocket.MessageText, []byte(message)))
		_, reply, err := conn.Read(context.Background())
		assert.NoError(t, err)
		return gjson.ParseBytes(reply)
	}
}

func query(sql string) string {
	return fmt.Sprintf(`{"type": "step", "data": {"sql": %q, "metadata": {}}}`, sql)
}

func TestRewardsOfAnEpisode(t *testing.T) {
	send := connect(t, serve(t))
	assert.EqualValues(t, 8, send(`{"type": "reset", "data": {"task_id": "trend_investigation", "seed": null}}`).Get("data.observation.steps_remaining").Int())
	for _, step := range []struct {
		sql    string
		reward float64
	}{
		{"SELECT 'orders' /* FROM customers */", 0}, {"SELECT * FROM orders WHERE 0", 0}, {"SELECT count(*) FROM orders", 0.095},
		{"select  COUNT(*) from orders; -- again", -0.1}, {"SELECT count(1) FROM orders", 0}, {"DROP TABLE orders", -0.05},
	} {
		assert.Equal(t, step.reward, send(query(step.sql)).Get("data.reward").Float(), step.sql)
	}
	assert.Equal(t, `[6,6,["orders"],-0.055,"0 rows"]`,
		send(`{"type": "state"}`).Get("data.[step_count,current_step,tables_explored,total_reward,results_summary.1]").Raw)
	assert.Contains(t, send(query("SELECT * FROM customers")).Get("data.observation.query_result").Str, "(first 50 of 500 rows)")
	assert.Equal(t, `[true,0]`, send(query("SELECT * FROM products")).Get("data.[done,reward]").Raw, "the budget ends it with no answer")
	assert.Equal(t, "EXECUTION_ERROR", send(query("SELECT 1")).Get("data.code").Str)
}

func TestMistakesInTheProtocolAreNamedAndCostNothing(t *testing.T) {
	send := connect(t, serve(t))
	assert.Contains(t, send(query("SELECT 1")).Get("data.message").Str, "reset first")
	send(`{"type": "reset"}`)
	for message, code := range map[string]string{
		`{`: "INVALID_JSON", `{"type": "dance"}`: "UNKNOWN_TYPE", `{"type": "step", "data": {}}`: "VALIDATION_ERROR",
		`{"type": "step", "data": {"query": "SELECT 1"}}`: "VALIDATION_ERROR", `{"type": "reset", "data": {"task_id": "nope"}}`: "VALIDATION_ERROR",
		`{"type": "reset", "data": {"seed": -1}}`:                                     "VALIDATION_ERROR",
		`{"type": "step", "data": {"answer": "` + strings.Repeat("a", 20_000) + `"}}`: "VALIDATION_ERROR",
	} {
		assert.Equal(t, code, send(message).Get("data.code").Str, message)
	}
	assert.Equal(t, `["basic_lookup",0]`, send(`{"type": "state"}`).Get("data.[task_id,step_count]").Raw)
}

func TestTheSeedDecidesTheData(t *testing.T) {
	total := func(seed int) string {
		send := connect(t, serve(t))
		send(fmt.Sprintf(`{"type": "reset", "data": {"seed": %d}}`, seed))
		return send(query("SELECT sum(total_amount) FROM orders")).Raw
	}
	seven := total(7)
	assert.Equal(t, seven, total(7))
	assert.NotEqual(t, seven, total(8))
}

func TestPlainHTTPCarriesEpisodes(t *testing.T) {
	url := serve(t)
	call := func(method, path, body string) (int, gjson.Result) {
		request, err := http.NewRequest(method, url+path, strings.NewReader(body))
		require.NoError(t, err)
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		defer response.Body.Close()
		reply, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		return response.StatusCode, gjson.ParseBytes(reply)
	}
	call("POST", "/reset", `{"episode_id": "mine", "task_id": "anomaly_diagnosis", "more": 1}`)
	call("POST", "/reset", "")
	_, reply := call("POST", "/step", `{"episode_id": "mine", "action": {"sql": "SELECT 1 AS n"}, "timeout_s": 5}`)
	assert.Equal(t, `["n\n1\n(1 row)",9]`, reply.Get("observation.[query_result,steps_remaining]").Raw)
	_, reply = call("GET", "/state", "")
	assert.Equal(t, "basic_lookup", reply.Get("task_id").Str)
	for path, body := range map[string]string{"/step": `{"action": {"query": "x"}}`, "/reset": `{"task_id": "nope"}`} {
		status, _ := call("POST", path, body)
		assert.Equal(t, 422, status)
	}
	_, reply = call("GET", "/tasks", "")
	assert.Equal(t, "[5,7,8,10,12]", reply.Get("tasks.#.max_steps").Raw)
}
