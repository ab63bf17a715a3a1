package slacktest

import (
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"analyst/internal/testing/testenv"
)

// Message is one that the app has posted, as it now stands.
type Message struct {
	Channel, Thread, Timestamp string
	// OnlyFor is the user who sees an ephemeral message.
	OnlyFor string
	// Preview is the argument "text".
	Preview string
	Blocks  gjson.Result
	Edits   int
}

// Text is what a reader sees, with a table's cells between bars.
func (m Message) Text() string {
	var lines []string
	for _, block := range m.Blocks.Array() {
		for _, element := range block.Get("elements").Array() {
			lines = append(lines, join(element.Get("elements.#.text"), ""))
		}
		for _, row := range block.Get("rows").Array() {
			lines = append(lines, join(row.Get("#.text"), " | "))
		}
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

func join(list gjson.Result, separator string) string {
	var texts []string
	for _, item := range list.Array() {
		texts = append(texts, item.Str)
	}
	return strings.Join(texts, separator)
}

// Button finds one by its label.
func (m Message) Button(label string) gjson.Result {
	return m.Blocks.Get(`#(type=="actions").elements.#(text.text=="` + label + `")`)
}

// Images are the ids of the files that it shows.
func (m Message) Images() []string {
	return strings.Fields(join(m.Blocks.Get(`#(type=="image")#.slack_file.id`), " "))
}

// live matches what Slack may make a mention or a link of, where it reads notation.
var live = regexp.MustCompile(`<[^>]*>|\w://|\w\.[a-z]{2}|[@#]\w|\]\(`)

// Live returns every part that mentions somebody or makes a link, but for buttons.
func (m Message) Live() []string {
	found := live.FindAllString(strings.ReplaceAll(m.Preview, "](", ""), -1) // Only Markdown has such links.
	walk(m.Blocks, func(part gjson.Result) {
		switch part.Get("type").Str {
		case "mrkdwn", "markdown":
			found = append(found, live.FindAllString(part.Get("text").Str, -1)...)
		case "link", "user", "usergroup", "channel", "broadcast":
			found = append(found, part.Raw)
		}
	})
	return found
}

// Messages returns all, oldest first.
func (s *Server) Messages() []Message {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.messages)
}

// Await returns the first message with this text in it.
func (s *Server) Await(text string) (found Message) {
	s.t.Helper()
	testenv.Await(s.t, "a message in Slack with "+text, func() bool {
		all := s.Messages()
		at := slices.IndexFunc(all, func(m Message) bool { return strings.Contains(m.Text(), text) })
		if at >= 0 {
			found = all[at]
		}
		return at >= 0
	})
	return found
}

// Delete removes a message, as an administrator of the workspace can.
func (s *Server) Delete(message Message) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.messages = slices.DeleteFunc(s.messages, func(m Message) bool { return m.Timestamp == message.Timestamp })
}

func (s *Server) postMessage(r *http.Request) (object, refusal) { return s.post(r, "") }

func (s *Server) postEphemeral(r *http.Request) (object, refusal) {
	if s.users[r.FormValue("user")] == nil {
		return nil, "user_not_in_channel"
	}
	return s.post(r, r.FormValue("user"))
}

func (s *Server) post(r *http.Request, onlyFor string) (object, refusal) {
	m := Message{Channel: r.FormValue("channel"), Thread: r.FormValue("thread_ts"), OnlyFor: onlyFor}
	if s.users[m.Channel] != nil {
		m.Channel = Direct(m.Channel)
	}
	if !s.channels[m.Channel] {
		return nil, "not_in_channel"
	}
	if code := s.fill(&m, r); code != "" {
		return nil, code
	}
	m.Timestamp = s.timestamp()
	s.messages = append(s.messages, m)
	return object{"channel": m.Channel, "ts": m.Timestamp, "message_ts": m.Timestamp}, ""
}

func (s *Server) update(r *http.Request) (object, refusal) {
	at := slices.IndexFunc(s.messages, func(m Message) bool {
		return m.Channel == r.FormValue("channel") && m.Timestamp == r.FormValue("ts") && m.OnlyFor == ""
	})
	if at < 0 {
		return nil, "message_not_found"
	}
	m := &s.messages[at]
	if code := s.fill(m, r); code != "" {
		return nil, code
	}
	m.Edits++
	return object{"channel": m.Channel, "ts": m.Timestamp}, ""
}

func (s *Server) fill(m *Message, r *http.Request) refusal {
	text, blocks := r.FormValue("text"), r.FormValue("blocks")
	if code, why := Check(text, blocks); code != "" {
		s.refusals = append(s.refusals, why)
		return refusal(code)
	}
	filled := Message{Blocks: gjson.Parse(blocks)}
	if !s.canShow(filled.Images()) {
		return "invalid_blocks"
	}
	m.Preview, m.Blocks = text, filled.Blocks
	return ""
}
