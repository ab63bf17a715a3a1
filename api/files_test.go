package api_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/api"
	"analyst/internal/client"
	"analyst/internal/files"
	_ "analyst/internal/sandbox/engine" // Makes the test its own child.
	"analyst/internal/testing/modeltest"
	"analyst/internal/testing/stacktest"
)

const (
	salesWarehouse = `
		CREATE TABLE sale (id integer PRIMARY KEY, region text, amount numeric);
		INSERT INTO sale VALUES (1, 'North', 700.25), (2, 'North', 534.25), (3, 'South', 812);
		CREATE TABLE line (sale_id integer); INSERT INTO line VALUES (1), (1), (2), (3); ANALYZE`
	targetsFile   = "Targets 2025\n\nregion;target\nNorth;1.500,50\nSouth;790,25\nTotal;2.290,75\n"
	regionRevenue = "SELECT region, sum(amount) AS revenue FROM sale GROUP BY 1"
)

func upload(u stacktest.User, name, content string) (file analyst.File) {
	u.Call(http.MethodPost, "/v1/files?name="+name, client.Bytes(content), &file)
	return file
}

func inScratch(u stacktest.User, sessionID, sql string, fileIDs ...string) analyst.Investigation {
	return u.Wait(u.Start(api.Submission{SQL: sql, Scratch: true, SessionID: sessionID, FileIDs: fileIDs}).ID)
}

func rowsOf(t *testing.T, inv analyst.Investigation) string {
	t.Helper()
	require.Nil(t, inv.Error)
	encoded, err := json.Marshal(inv.Queries[len(inv.Queries)-1].Rows)
	require.NoError(t, err)
	return string(encoded)
}

func useScratch(sql string) modeltest.Response {
	return modeltest.Use("query_scratch", map[string]string{"sql": sql})
}

func TestTheAgentComparesAFileWithTheWarehouse(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{Warehouse: salesWarehouse, Script: modeltest.Steps(
		modeltest.Query(regionRevenue),
		useScratch("SELECT region, revenue - target AS gap FROM targets JOIN q1 USING (region) ORDER BY ALL"),
		modeltest.Say(`North is 266{{q2.gap["North"]}} short, and South is 21.75 ahead.`),
	)})
	file := upload(s.User, "targets.csv", targetsFile)
	assert.Contains(t, file.Tables[0].Description, `Left out as totals of the other rows: line 6`)

	inv := s.Wait(s.Start(api.Submission{Question: "Who is behind target?", FileIDs: []string{file.ID}}).ID)
	assert.Equal(t, `[["North","-266.00"],["South","21.75"]]`, rowsOf(t, inv))
	assert.True(t, inv.Queries[1].Scratch)
	assert.Equal(t, analyst.ChecksDone, inv.Queries[1].Checks)
	require.Len(t, inv.Figures, 2)
	for _, figure := range inv.Figures {
		assert.Equal(t, []any{analyst.FigureTraced, "q2"}, []any{figure.Status, figure.QueryID}, figure.Text)
	}
	first := s.Model.Requests()[0]
	assert.Contains(t, first.Briefing, "targets (2 rows): From targets.csv. Separated by semicolons. Left out above")
	assert.Contains(t, first.Body.Get("tools").Raw, "query_scratch")

	s.Ask("And with no file?")
	assert.NotContains(t, s.Model.Requests()[3].Body.Raw, "query_scratch")
}

func TestScratchDoesNotLaunderATypedNumberOrADoubledSum(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{Warehouse: salesWarehouse, Script: modeltest.Steps(
		modeltest.Query("SELECT 48213 AS made_up, sum(amount) AS doubled FROM sale JOIN line ON sale_id = id"),
		useScratch("SELECT sum(made_up) AS profit, 77123 AS typed, doubled FROM q1 GROUP BY ALL"),
		modeltest.Say("Profit was 48,213{{q2.profit}}, or 77,123{{q2.typed}}, on 2,746.75{{q2.doubled}}."),
		modeltest.Say("Profit was 48,213{{q2.profit}}, or 77,123{{q2.typed}}, on 2,746.75{{q2.doubled}}."),
	)})
	inv := s.Ask("What was the profit?")
	var statuses []analyst.FigureStatus
	for _, figure := range inv.Figures {
		statuses = append(statuses, figure.Status)
	}
	assert.Equal(t, []analyst.FigureStatus{analyst.FigureUntraced, analyst.FigureUntraced, analyst.FigureTraced}, statuses)
	require.Len(t, inv.Queries[1].Notes, 1)
	assert.Equal(t, "fan_out", inv.Queries[1].Notes[0].Code)
}

func TestATypedNumberIsNotGivenInALaterTurn(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{Script: func(r modeltest.Request) modeltest.Response {
		if r.Question == "Profit?" && len(r.Results) == 0 {
			return modeltest.Query("SELECT 48213 AS profit")
		}
		return modeltest.Say("Profit was 48,213{{q1.profit}}.")
	}})
	assert.Equal(t, analyst.FigureUntraced, s.FollowUp(s.Ask("Profit?"), "Again?").Figures[0].Status)
}

func TestEarlierResultsAreTables(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{Warehouse: salesWarehouse})
	session := s.Run(`SELECT n, n AS "N", 9007199254740993 AS big, 0.1234567890123456789012 AS exact, '' AS empty,
		NULL::text AS nothing, E'a,"b"\r\n' AS awkward, '007' AS code, n > 0 AS flag, DATE '2025-01-31' AS day,
		TIMESTAMPTZ '2025-01-31 10:00+02' AS moment, INTERVAL '1 mon 2 days' AS span FROM generate_series(1, 5000) n`).SessionID
	assert.Equal(t, `[["12502500","5000"]]`, rowsOf(t, inScratch(s.User, session, "SELECT sum(n), max(n_2) FROM q1")))
	assert.Equal(t, `[["9007199254740993","0.1234567890123456789012","",null,"a,\"b\"\r\n","007","true","2025-02-01",`+
		`"2025-01-31 08:00:00+00","1 month 2 days"]]`, rowsOf(t, inScratch(s.User, session,
		"SELECT big, exact, empty, nothing, awkward, code, flag, day + 1, moment, span FROM q1 LIMIT 1")))

	s.Wait(s.Start(api.Submission{SQL: "SELECT generate_series(1, 10001)", SessionID: session}).ID)
	truncated := inScratch(s.User, session, "SELECT count(*) FROM q4")
	assert.Equal(t, analyst.CodeQueryRefused, truncated.Error.Code)
	assert.ErrorContains(t, truncated.Error, "q4 was truncated")
	assert.Equal(t, `[["1"]]`, rowsOf(t, inScratch(s.User, session, "SELECT count(*) AS q4 FROM q2")), "an alias is no table")

	for sql, says := range map[string]string{
		"FROM q5": "q5 failed", "FROM q99": "no query q99", "FROM sale": "The warehouse's are not here", "DROP TABLE q1": "only a query",
	} {
		assert.ErrorContains(t, inScratch(s.User, session, sql).Error, says)
	}
	assert.ErrorContains(t, inScratch(s.User, "", "FROM q1").Error, "no query q1", "another session's are out of reach")
}

func TestAnyWorkerReadsAFileAndTheLatestKeepsItsName(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{NoWorker: true})
	assert.Equal(t, 503, s.Refused("POST", "/v1/files?name=a.csv", client.Bytes("n\n1\n")).Status)
	stop := s.StartWorker()
	long := upload(s.User, "Q1.csv", "n\n"+strings.Repeat("1\n", 300_000))
	old, mended := upload(s.User, "t.csv", "n\n1\n"), upload(s.User, "t.csv", "n\n2\n")
	stop()

	s.StartWorker()
	first := inScratch(s.User, "", "SELECT sum(n), (FROM t) FROM q1_file", long.ID, old.ID)
	assert.Equal(t, `[["300000","1"]]`, rowsOf(t, first))
	assert.Equal(t, `[["2","1"]]`, rowsOf(t, inScratch(s.User, first.SessionID, "FROM t, t_2", mended.ID)))
	var list api.FileList
	s.Call("GET", "/v1/files?session_id="+first.SessionID, nil, &list)
	assert.Equal(t, "t_2", list.Files[1].Tables[0].Name)
}

func TestAFileIsItsOwnersAndGoesWithItsSessions(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{})
	file, spare, fresh := upload(s.User, "t.csv", "n\n1\n"), upload(s.User, "u.csv", "n\n1\n"), upload(s.User, "v.csv", "n\n1\n")
	attach := api.Submission{SQL: "FROM t", Scratch: true, FileIDs: []string{file.ID}}
	for _, stranger := range []stacktest.User{s.As("growth", "bo", "default"), s.Admin("growth", "cy", "default")} {
		assert.Equal(t, 404, stranger.Refused("POST", "/v1/investigations", attach).Status)
	}
	assert.ErrorContains(t, inScratch(s.User, "", "FROM t").Error, "does not exist", "it is not attached there")

	one, two := s.Wait(s.Start(attach).ID), s.Wait(s.Start(attach).ID)
	_, err := s.Pool.Exec(t.Context(), "UPDATE analyst.files SET created_at = now() - interval '25 hours' WHERE id <> $1", fresh.ID)
	require.NoError(t, err)
	_, err = files.New(s.Pool).DeleteUnattached(t.Context())
	require.NoError(t, err)
	assert.Equal(t, 404, s.Refused("DELETE", "/v1/files/"+spare.ID, nil).Status)

	s.Call("DELETE", "/v1/sessions/"+one.SessionID, nil, nil)
	assert.Equal(t, `[["1"]]`, rowsOf(t, inScratch(s.User, two.SessionID, "FROM t")))
	s.Call("DELETE", "/v1/sessions/"+two.SessionID, nil, nil)
	assert.Equal(t, 0, s.Count("SELECT count(*) FROM analyst.file_parts WHERE file_id <> $1", fresh.ID))
	assert.Equal(t, 1, s.Count("SELECT count(*) FROM analyst.files"))
}

type zeros struct{}

func (zeros) Read(into []byte) (int, error) {
	clear(into)
	return len(into), nil
}

func TestLimitsOnFiles(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{})
	var bomb bytes.Buffer
	archive := zip.NewWriter(&bomb)
	_, err := archive.CreateRaw(&zip.FileHeader{Name: "xl/workbook.xml", UncompressedSize64: analyst.MaxUnpackedBytes + 1})
	require.NoError(t, err)
	require.NoError(t, archive.Close())
	for content, says := range map[string]string{
		"": "empty", bomb.String(): "unpacks to more than the limit of 500 MB", "a,b\n1,2\n3,4,5\n": "line 3 has 3 fields",
	} {
		problem := s.Refused("POST", "/v1/files?name=t.csv", client.Bytes(content))
		assert.Equal(t, 422, problem.Status)
		assert.Contains(t, problem.Detail, says)
	}

	// With no stated length, it is stopped as it comes.
	ana := analyst.Identity{Team: "growth", User: "ana", Warehouse: "default"}
	_, err = files.New(s.Pool).Add(t.Context(), ana, "t.csv", io.LimitReader(zeros{}, analyst.MaxFileBytes+1))
	assert.Equal(t, files.ErrTooLarge, err)
	assert.Zero(t, s.Count("SELECT count(*) FROM analyst.files"), "nothing stays of a refused file")

	upload(s.User, "t.csv", "n\n1\n")
	_, err = s.Pool.Exec(t.Context(), "UPDATE analyst.files SET bytes = $1", analyst.MaxUserFileBytes-3)
	require.NoError(t, err)
	assert.Equal(t, 413, s.Refused("POST", "/v1/files?name=t.csv", client.Bytes("n\n1\n")).Status)
	upload(s.As("growth", "bo", "default"), "t.csv", "n\n1\n")
}

func TestAShareDoesNotPassAFileOn(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{})
	file := upload(s.User, "pay.csv", "person,pay\nAnn,7123\nBob,1000\n")
	inv := inScratch(s.User, "", "SELECT sum(pay) FROM pay", file.ID)
	var share struct{ ID string }
	s.Call("POST", "/v1/investigations/"+inv.ID+"/shares", nil, &share)

	reader := s.As("growth", "bo", "default")
	var shown json.RawMessage
	reader.Call("GET", "/v1/shares/"+share.ID, nil, &shown)
	assert.Contains(t, string(shown), "8123")
	assert.NotRegexp(t, file.ID+"|pay.csv|7123", string(shown))

	var copied analyst.Session
	reader.Call("POST", "/v1/shares/"+share.ID+"/sessions", nil, &copied)
	assert.Equal(t, `[["8123"]]`, rowsOf(t, inScratch(reader, copied.ID, "FROM q1")))
	assert.ErrorContains(t, inScratch(reader, copied.ID, "FROM pay").Error, "does not exist")
	var list api.FileList
	reader.Call("GET", "/v1/files?session_id="+inv.SessionID, nil, &list)
	assert.Empty(t, list.Files)
}
