package api

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/google/uuid"

	"analyst"
	"analyst/internal/address"
	"analyst/internal/export"
	"analyst/internal/ledger"
	"analyst/internal/queue"
)

// chatWait outlasts the longest investigation that meets no outage.
const chatWait = 20 * time.Minute

// routeChat is the simple chat API: one blocking request for each answer.
func (s *Server) routeChat() {
	operation := func(id, method, path, summary string) huma.Operation {
		return huma.Operation{OperationID: id, Method: method, Path: path, Summary: summary, Tags: []string{"chat"}}
	}
	route(s, operation("chat", http.MethodPost, "/chat", "Ask, and wait for the answer"), s.chat)
	route(s, operation("chat-reset", http.MethodPost, "/reset", "Delete a session, so that its id starts afresh"), s.chatReset)
	route(s, operation("chat-schema", http.MethodGet, "/schema", "List up to 1,000 tables"), charged(s.chatSchema))
	route(s, operation("chat-health", http.MethodGet, "/health", "Count your sessions"), s.chatHealth)
	exporting := operation("chat-export", http.MethodGet, "/export/{session_id}", "Download a session's last result")
	exporting.Responses = respondsWith(csvType)
	route(s, exporting, s.chatExport)
}

// chatSession takes the id of one of who's sessions as it is. Any other names a session that only who can have.
func (s *Server) chatSession(ctx context.Context, who analyst.Identity, chosen string) (string, error) {
	_, err := s.Ledger.Session(ctx, who, chosen)
	if analyst.CodeOf(err) == analyst.CodeNotFound {
		return uuid.NewSHA1(uuid.NameSpaceOID, []byte(strings.Join([]string{who.Team, who.User, who.Warehouse, chosen}, "\x00"))).String(), nil
	}
	return chosen, err
}

// ChatMessage is the body of POST /chat.
type ChatMessage struct {
	Message   string `json:"message"`
	SessionID string `json:"session_id,omitempty" nullable:"true" maxLength:"255" doc:"Any text. Without it, a session is started."`
}

// ChatReply is an answer in brief.
type ChatReply struct {
	SessionID       string             `json:"session_id"`
	InvestigationID string             `json:"investigation_id"`
	Text            string             `json:"text" doc:"Markdown, with untraced and given figures marked."`
	SQLUsed         *string            `json:"sql_used" doc:"The last query that succeeded."`
	Warnings        []string           `json:"warnings" doc:"Each query's notes, and why its checks are not done."`
	Chart           *[]byte            `json:"chart_b64" nullable:"true" doc:"The last chart, as a PNG."`
	ToolCalls       []analyst.ToolCall `json:"tool_calls"`
	Turn            int                `json:"turn"`
}

func (s *Server) chat(ctx context.Context, who analyst.Identity, in *struct{ Body ChatMessage }) (_ *reply[ChatReply], err error) {
	submission := ledger.Submission{Owner: who, Question: in.Body.Message, MayStartSession: true}
	if in.Body.SessionID != "" {
		if submission.SessionID, err = s.chatSession(ctx, who, in.Body.SessionID); err != nil {
			return nil, err
		}
	}
	id, err := s.startAndAwait(ctx, submission, chatWait)
	if err != nil {
		return nil, err
	}
	inv, err := s.investigation(ctx, who, id)
	switch {
	case err != nil:
		return nil, err
	case inv.Error != nil:
		return nil, inv.Error
	case inv.Status != analyst.StatusSucceeded:
		return nil, analyst.Errorf(analyst.CodeUnavailable, "there is no answer: the investigation is %s; see %s", inv.Status, address.Investigation(inv.ID))
	}
	answer := ChatReply{
		SessionID: cmp.Or(in.Body.SessionID, inv.SessionID), InvestigationID: inv.ID, Text: export.Answer(inv.Outcome), ToolCalls: inv.ToolCalls, Turn: inv.Turn,
		Warnings: []string{},
	}
	for _, query := range inv.Queries {
		if query.Error == nil {
			answer.SQLUsed = &query.SQL
			answer.Warnings = append(answer.Warnings, warningsOf(query)...)
		}
	}
	pngs, err := s.pngs(ctx, inv.Summary, inv.Charts[max(0, len(inv.Charts)-1):])
	if len(pngs) > 0 {
		answer.Chart = &pngs[0]
	}
	return &reply[ChatReply]{answer}, err
}

func warningsOf(query analyst.Query) (warnings []string) {
	for _, note := range query.Notes {
		warnings = append(warnings, query.ID+": "+note.Message)
	}
	if unchecked := query.ChecksWarning(); unchecked != "" {
		warnings = append(warnings, query.ID+": "+unchecked)
	}
	return warnings
}

// ChatSession names a session of the chat API.
type ChatSession struct {
	SessionID string `json:"session_id" maxLength:"255"`
}

// ChatReset confirms a reset.
type ChatReset struct {
	ChatSession
	Message string `json:"message"`
}

func (s *Server) chatReset(ctx context.Context, who analyst.Identity, in *struct{ Body ChatSession }) (*reply[ChatReset], error) {
	id, err := s.chatSession(ctx, who, in.Body.SessionID)
	if err == nil {
		_, err = s.deleteSession(ctx, who, &byID{id})
	}
	if analyst.CodeOf(err) == analyst.CodeNotFound {
		err = nil
	}
	return &reply[ChatReset]{ChatReset{in.Body, "The session is empty."}}, err
}

// ChatSchema has tables by their qualified names.
type ChatSchema struct {
	Schema map[string]ChatTable `json:"schema"`
}

// ChatTable is a table in brief.
type ChatTable struct {
	Columns  []analyst.Column `json:"columns"`
	RowCount *int64           `json:"row_count" doc:"An estimate."`
}

func (s *Server) chatSchema(ctx context.Context, who analyst.Identity, _ *struct{}) (*reply[ChatSchema], error) {
	found, err := s.Queue.AskWorker(ctx, queue.WarehouseRequest{Warehouse: who.Warehouse, Limit: 1000})
	schema := map[string]ChatTable{}
	for _, table := range found.Tables {
		brief := ChatTable{RowCount: table.RowEstimate, Columns: []analyst.Column{}}
		for _, column := range table.Columns {
			brief.Columns = append(brief.Columns, analyst.Column{Name: column.Name, Type: column.Type, Kind: column.Kind})
		}
		schema[table.QualifiedName()] = brief
	}
	return &reply[ChatSchema]{ChatSchema{schema}}, err
}

// ChatHealth says that the service is up.
type ChatHealth struct {
	Status         string `json:"status"`
	SessionsActive int    `json:"sessions_active" doc:"The caller's own."`
}

func (s *Server) chatHealth(ctx context.Context, who analyst.Identity, _ *struct{}) (*reply[ChatHealth], error) {
	count, err := s.Ledger.CountSessions(ctx, who)
	return &reply[ChatHealth]{ChatHealth{"ok", count}}, err
}

type chatExportRequest struct {
	SessionID string `path:"session_id"`
	Partial
}

func (s *Server) chatExport(ctx context.Context, who analyst.Identity, in *chatExportRequest) (*streamed, error) {
	session, err := s.chatSession(ctx, who, in.SessionID)
	if err != nil {
		return nil, err
	}
	queryID, err := s.Ledger.LastResult(ctx, who, session)
	if err != nil {
		return nil, err
	}
	return s.csv(ctx, who, session, queryID, in.Partial)
}
