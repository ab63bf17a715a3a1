package snowflake

import (
	"encoding/json"
	"encoding/pem"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"analyst/internal/testing/testenv"
	"analyst/internal/warehouse/warehousetest"
)

// standIn speaks Snowflake's protocol over TLS, for what the emulator lacks: grants, plans, logins and cancels. Its
// answers follow Snowflake's documentation, and are not recordings.
type standIn struct {
	url string
	// answer is given a statement. It returns rows, a reply, or an HTTP status. Nil is an empty result or a small plan.
	answer func(request *http.Request, sql string) any

	mutex      sync.Mutex
	paths      []string
	statements []string
	login      loginRequest
}

type loginRequest struct {
	Authenticator     string
	Token             string
	SessionParameters map[string]any `json:"SESSION_PARAMETERS"`
	Environment       struct {
		Platform    []string
		CoreVersion string `json:"CORE_VERSION"`
	} `json:"CLIENT_ENVIRONMENT"`
}

type (
	reply = map[string]any
	rows  = []map[string]string
)

const loggingIn = "(login)"

func newStandIn(t *testing.T, answer func(request *http.Request, sql string) any) *standIn {
	s := &standIn{answer: answer}
	server := httptest.NewTLSServer(s)
	t.Cleanup(server.Close)
	authority := writePEM(t, "CERTIFICATE", server.Certificate().Raw)
	s.url = "snowflake://ana@" + server.Listener.Addr().String() + "/shop?account=acme-prod&sslrootcert=" + authority
	return s
}

// answering gives the statements that start with some words their answers.
func answering(answers map[string]any) func(*http.Request, string) any {
	return func(_ *http.Request, sql string) any {
		longest := ""
		for start := range answers {
			if strings.HasPrefix(sql, start) && len(start) > len(longest) {
				longest = start
			}
		}
		return answers[longest]
	}
}

func writePEM(t *testing.T, kind string, content []byte) string {
	path := filepath.Join(t.TempDir(), "file.pem")
	require.NoError(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: content}), 0o600))
	return path
}

func (s *standIn) open(t *testing.T, parameters string) *Warehouse {
	return warehousetest.Open(t, s.url+"&token=a-token"+parameters, time.UTC, testenv.Patience).(*Warehouse)
}

// seen returns the paths and statements that have come since it was last called.
func (s *standIn) seen() (paths, statements []string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	paths, statements, s.paths, s.statements = s.paths, s.statements, nil, nil
	return paths, statements
}

func (s *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var body struct {
		SQLText string
		Data    loginRequest
	}
	_ = json.NewDecoder(r.Body).Decode(&body)
	s.mutex.Lock()
	s.paths = append(s.paths, r.URL.Path)
	if body.SQLText != "" {
		s.statements = append(s.statements, body.SQLText)
	}
	if strings.HasSuffix(r.URL.Path, "/login-request") {
		s.login, body.SQLText = body.Data, loggingIn
	}
	s.mutex.Unlock()

	switch answer := s.answer(r, body.SQLText).(type) {
	case int:
		w.WriteHeader(answer)
	case reply:
		_ = json.NewEncoder(w).Encode(answer)
	case rows:
		_ = json.NewEncoder(w).Encode(resultOf(answer))
	default:
		_ = json.NewEncoder(w).Encode(usualAnswer(body.SQLText))
	}
}

func usualAnswer(sql string) reply {
	switch {
	case sql == loggingIn: // It asks for telemetry, whatever the client said.
		parameters := []reply{{"name": "CLIENT_TELEMETRY_ENABLED", "value": true}}
		return reply{"success": true, "data": reply{"token": "t", "masterToken": "m", "parameters": parameters}}
	case strings.HasPrefix(sql, "EXPLAIN"):
		return resultOf(planOf(1, "Result"))
	}
	return resultOf(nil)
}

func planOf(bytes int64, operations ...string) rows {
	var steps []reply
	for _, operation := range operations {
		steps = append(steps, reply{"operation": operation})
	}
	content, _ := json.Marshal(reply{"GlobalStats": reply{"bytesAssigned": bytes}, "Operations": [][]reply{steps}})
	return rows{{"content": string(content)}}
}

func resultOf(records rows) reply {
	columns := map[string]string{}
	for _, record := range records {
		maps.Copy(columns, record)
	}
	types, cells := []reply{}, make([][]string, len(records))
	for _, name := range slices.Sorted(maps.Keys(columns)) {
		types = append(types, reply{"name": name, "type": "text"})
		for i, record := range records {
			cells[i] = append(cells[i], record[name])
		}
	}
	return reply{"success": true, "data": reply{"rowtype": types, "rowset": cells, "queryResultFormat": "json"}}
}

func failing(code, message string) reply {
	return reply{"success": false, "code": code, "message": message, "data": reply{}}
}
