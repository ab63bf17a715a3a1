package memory_test

import (
	"encoding/json"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/testing/testenv"
	"analyst/memory"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const referenceFile = `[
  {"id": "0123456789abcdef0123456789abcdef", "note": "Exclude tests.", "scope": "team", "user_id": "analyst", "created_at": "2025-08-18T09:30:00.123456+00:00"},
  {"note": "Größe is size.", "user_id": "bo", "created_at": "2025-08-19 10:00:00"}
]`

var growth = analyst.Identity{Team: "growth", Warehouse: "default"}

func TestImportIsRepeatableAndExportRoundTrips(t *testing.T) {
	t.Parallel()
	store := memory.New(testenv.State(t), 10)
	records, err := memory.ParseRecords([]byte(referenceFile), analyst.Identity{}, growth)
	require.NoError(t, err)
	for _, want := range []int{2, 0} {
		added, err := store.Import(t.Context(), records)
		require.NoError(t, err)
		assert.Equal(t, want, added)
	}
	seen, err := store.Memories(t.Context(), analyst.Identity{Team: "growth", User: "ana", Warehouse: "default"})
	require.NoError(t, err)
	assert.Equal(t, []analyst.Memory{{
		ID: "0123456789abcdef0123456789abcdef", Note: "Exclude tests.", Scope: "team", Status: "active",
		Author: "analyst", Team: "growth",
		CreatedAt: time.Date(2025, 8, 18, 9, 30, 0, 123456000, time.UTC),
	}}, seen)

	exported, err := store.Records(t.Context(), analyst.Identity{})
	require.NoError(t, err)
	file, err := json.Marshal(exported)
	require.NoError(t, err)
	again, err := memory.ParseRecords(file, analyst.Identity{}, analyst.Identity{})
	require.NoError(t, err)
	assert.Equal(t, exported, again)

	forSales, err := memory.ParseRecords(file, analyst.Identity{Team: "sales"}, analyst.Identity{})
	require.NoError(t, err)
	_, err = store.Import(t.Context(), forSales)
	require.NoError(t, err)
	require.ErrorContains(t, store.DeleteRecord(t.Context(), analyst.Identity{}, seen[0].ID), "name the team")
	require.NoError(t, store.DeleteRecord(t.Context(), growth, seen[0].ID))
}

func TestABadImportNamesItsFault(t *testing.T) {
	for file, want := range map[string]string{
		`{"memories": []}`:                                            "line 1, column 1: this must be an array",
		"[\n{\"note\": 5}]":                                           "line 2, column 10: note must be a string",
		`[{"user_id": "a", "text": "x"}]`:                             "memory 1: the note is empty",
		`[{"note": "x"}]`:                                             "memory 1: it has no user_id",
		`[{"user_id":"a","note":"\u0000"}]`:                           "NUL",
		`[{"user_id": "a", "note": "x", "scope": "all"}]`:             "scope must be",
		`[{"user_id": "a", "note": "x", "created_at": "01/02/2025"}]`: `created_at "01/02/2025" is not a time`,
		`[{"id":"1","user_id":"a","note":"x"},{"id":"1","user_id":"a","note":"y"}]`: "memory 2: it has the id of memory 1",
	} {
		_, err := memory.ParseRecords([]byte(file), analyst.Identity{}, growth)
		assert.ErrorContains(t, err, want)
	}
}

func TestTheLimitHoldsUnderARaceAndOnImport(t *testing.T) {
	t.Parallel()
	store := memory.New(testenv.State(t), 5)
	var adding sync.WaitGroup
	for i := range 20 {
		adding.Go(func() {
			who := analyst.Identity{Team: "growth", User: "bo", Warehouse: "default"}
			author := analyst.Caller{Identity: who}
			if _, err := store.Add(t.Context(), author, fmt.Sprint("Note ", i), analyst.ScopePersonal); err != nil {
				assert.Equal(t, analyst.CodeTooManyMemories, analyst.CodeOf(err))
			}
		})
	}
	adding.Wait()
	records, err := memory.ParseRecords([]byte(referenceFile), analyst.Identity{}, growth)
	require.NoError(t, err)
	_, err = store.Import(t.Context(), records)
	assert.Equal(t, analyst.CodeTooManyMemories, analyst.CodeOf(err))
	kept, err := store.Records(t.Context(), analyst.Identity{})
	require.NoError(t, err)
	assert.Len(t, kept, 5)
}

func FuzzParseRecords(f *testing.F) {
	f.Add(referenceFile)
	f.Fuzz(func(t *testing.T, file string) {
		records, _ := memory.ParseRecords([]byte(file), analyst.Identity{}, growth)
		for _, r := range records {
			require.Equal(t, r.Note+r.User+r.ID, analyst.Storable(r.Note+r.User+r.ID))
		}
	})
}

func TestSpaceAroundAFilesNamesIsTrimmed(t *testing.T) {
	t.Parallel()
	store := memory.New(testenv.State(t), 10)
	records, err := memory.ParseRecords([]byte(`[{"id": " a1", "note": "Exclude tests.", "scope": "personal ",
		"user_id": " analyst\u00a0", "team": " ", "warehouse": "default\n", "created_at": " 2025-08-18 "}]`,
	), analyst.Identity{}, growth)
	require.NoError(t, err)
	_, err = store.Import(t.Context(), records)
	require.NoError(t, err)
	seen, err := store.Memories(t.Context(), analyst.Identity{Team: "growth", User: "analyst", Warehouse: "default"})
	require.NoError(t, err)
	require.Len(t, seen, 1)
	assert.Equal(t, "a1", seen[0].ID)
}
