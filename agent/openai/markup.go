package openai

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"analyst"
	"analyst/agent"
)

// Open models mark their thinking and their tool calls in the text, and rely on the server to take both out.
var (
	thinking = regexp.MustCompile(`(?s)<think(ing)?>.*?(</think(ing)?>|$)`)
	// Some chat templates write the opening tag themselves.
	openedThinking = regexp.MustCompile(`(?s)^.*</think(ing)?>`)
	callMarkers    = []string{"<tool_call>", "<function=", "<|tool_call", "<|python_tag|>", "[TOOL_CALLS]"}
	allMarkers     = append([]string{"<think>", "<thinking>"}, callMarkers...)
)

var errUnparsedCall = analyst.Errorf(analyst.CodeModelRejected,
	"the model wrote a tool call into its text, so the server's tool parser is off or is not the one for this model: "+
		"start vLLM with --enable-auto-tool-choice and --tool-call-parser, or llama.cpp with --jinja")

// visibleText returns text without its thinking, up to any unparsed tool call.
func visibleText(text string) (visible string, unparsedCall bool) {
	if !strings.ContainsAny(text, "<[") {
		return text, false
	}
	text = openedThinking.ReplaceAllString(thinking.ReplaceAllString(text, ""), "")
	for _, marker := range callMarkers {
		if before, _, found := strings.Cut(text, marker); found {
			text, unparsedCall = before, true
		}
	}
	return text, unparsedCall
}

// textStream gathers a reply's text, and passes on only what may be shown.
type textStream struct {
	onText func(string)
	all    strings.Builder
	// passed is how much of all has been dealt with; what follows it may be the start of a marker.
	passed   int
	thinking bool
	muted    bool
}

func (s *textStream) add(text string) {
	s.all.WriteString(text)
	for !s.muted {
		rest := s.all.String()[s.passed:]
		if s.thinking {
			_, afterTag, closed := strings.Cut(rest, "</think")
			_, after, ended := strings.Cut(afterTag, ">")
			if !closed {
				s.passed = max(s.passed, s.all.Len()-len("</think")) // Only the end can be part of the tag.
			}
			if !closed || !ended {
				return
			}
			s.thinking, s.passed = false, s.all.Len()-len(after)
			continue
		}
		at, marker := nextMarker(rest)
		if at > 0 {
			s.onText(rest[:at])
		}
		if s.passed += at; marker == "" {
			return
		}
		s.thinking = strings.HasPrefix(marker, "<think")
		s.muted = !s.thinking
	}
}

// nextMarker finds the first marker in text. With none, it returns the length of what cannot be the start of one.
func nextMarker(text string) (at int, marker string) {
	for at, r := range text {
		if r != '<' && r != '[' {
			continue
		}
		for _, marker := range allMarkers {
			if strings.HasPrefix(text[at:], marker) {
				return at, marker
			}
			if strings.HasPrefix(marker, text[at:]) {
				return at, ""
			}
		}
	}
	return len(text), ""
}

// finalText cleans a whole reply's text. A call left in it is an error, unless the server did parse calls as well;
// the text then comes back as it was.
func finalText(text string, hasCalls bool) (string, error) {
	visible, unparsedCall := visibleText(text)
	if unparsedCall && !hasCalls {
		return text, errUnparsedCall
	}
	return strings.TrimSpace(visible), nil
}

// settleUnparsedCall blames the server only for a sound call that it should have parsed, when it has yet to parse any.
func settleUnparsedCall(request agent.Request, reply agent.Reply) (agent.Reply, error) {
	slip := reply
	slip.Text, slip.Items, slip.Slip = "", nil, "the tool call could not be read"
	hasParsedCalls := slices.ContainsFunc(request.Messages, func(said agent.Message) bool { return said.Call != nil })
	switch {
	case request.MustAnswer:
		slip.Slip = "a tool was called in place of an answer" // Servers parse no calls while they are forbidden.
	case !hasParsedCalls && !reply.CutShort && !hasBrokenCall(reply.Text):
		return agent.Reply{}, errUnparsedCall
	}
	return slip, nil
}

var callInJSON = regexp.MustCompile(`(?s)<tool_call>\s*([{\[].*?)(?:</tool_call>|$)`)

func hasBrokenCall(text string) bool {
	call := callInJSON.FindStringSubmatch(text)
	return call != nil && !gjson.Valid(call[1])
}
