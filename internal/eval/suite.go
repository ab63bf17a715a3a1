// Package eval measures the real agent, on a team's own questions or in the gym.
package eval

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"

	"analyst"
	"analyst/internal/userfile"
)

// Question is an entry of a suite.
type Question struct {
	ID, Question, Instructions string
	// DB names the warehouse, or a schema of it.
	DB string
	// Gold has queries whose results are all right.
	Gold    []string
	Ordered bool
}

// LoadSuite reads a list in YAML or JSON, bare or under the key questions; or JSON Lines.
func LoadSuite(path string) ([]Question, error) {
	text, err := userfile.Read(path)
	if err == nil {
		var questions []Question
		if questions, err = parseSuite(text, path); err == nil {
			return questions, nil
		}
	}
	return nil, fmt.Errorf("%s: %w", path, err)
}

func parseSuite(text []byte, path string) (questions []Question, err error) {
	documents, err := decode(text, strings.ToLower(path))
	if err != nil {
		return nil, err
	}
	for _, document := range documents {
		if top, ok := document.(map[string]any); ok && top["questions"] != nil {
			document = top["questions"]
		}
		for _, entry := range listOf(document) {
			q, err := questionOf(entry)
			if err != nil {
				return nil, fmt.Errorf("question %d: %w", len(questions)+1, err)
			}
			q.ID = cmp.Or(q.ID, fmt.Sprint(len(questions)+1))
			questions = append(questions, q)
		}
	}
	if len(questions) == 0 {
		return nil, errors.New("it has no questions")
	}
	return questions, nil
}

var lineEnd = regexp.MustCompile(`\r\n|\r|\n`)

func decode(text []byte, path string) (documents []any, err error) {
	isLines := strings.HasSuffix(path, ".jsonl") || strings.HasSuffix(path, ".ndjson")
	switch {
	case strings.HasSuffix(path, ".json"), isLines && json.Valid(text):
		documents = []any{nil}
		return documents, userfile.DecodeJSON(text, &documents[0])
	case isLines:
		for i, line := range lineEnd.Split(string(text), -1) {
			var document any
			if err := json.Unmarshal([]byte(line), &document); err != nil && strings.TrimSpace(line) != "" {
				return nil, fmt.Errorf("line %d: not valid JSON: %w", i+1, err)
			}
			documents = append(documents, document)
		}
		return documents, nil
	}
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document any
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, userfile.YAMLError(text, err)
		}
		documents = append(documents, document)
	}
}

func listOf(value any) []any {
	if list, ok := value.([]any); ok || value == nil {
		return list
	}
	return []any{value}
}

var keys = []string{"id", "question", "instructions", "db", "gold_sql", "ordered"}

func questionOf(entry any) (q Question, err error) {
	fields, ok := entry.(map[string]any)
	if !ok {
		return q, errors.New("it must be a mapping with question and gold_sql")
	}
	// Other keys are allowed, but a misspelt one would change the score in silence.
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		for _, known := range keys {
			if !slices.Contains(keys, key) && levenshtein.ComputeDistance(strings.ToLower(strings.TrimSpace(key)), known) <= len(known)/3 {
				return q, fmt.Errorf("%q is not a key; did you mean %q?", key, known)
			}
		}
	}
	text := func(key string, value any) string {
		switch value.(type) {
		case nil:
			return ""
		case map[string]any, []any:
			err = cmp.Or(err, fmt.Errorf("%s must be text; in YAML, quote text that has a colon", key))
		}
		return strings.TrimSpace(fmt.Sprint(value))
	}
	for key, into := range map[string]*string{"id": &q.ID, "question": &q.Question, "instructions": &q.Instructions, "db": &q.DB} {
		*into = text(key, fields[key])
	}
	for _, sql := range listOf(fields["gold_sql"]) {
		q.Gold = append(q.Gold, text("gold_sql", sql))
	}
	ordered := strings.ToLower(text("ordered", fields["ordered"]))
	q.Ordered = ordered == "true" || ordered == "yes"
	switch {
	case len(q.Gold) == 0 || slices.Contains(q.Gold, ""):
		return q, errors.New("gold_sql is missing")
	case !q.Ordered && !slices.Contains([]string{"", "false", "no"}, ordered):
		return q, errors.New("ordered must be true or false")
	}
	return q, cmp.Or(err, analyst.ValidateText("question", q.Question, analyst.MaxQuestionBytes))
}
