package agent

import (
	_ "embed"
	"slices"
	"strings"

	"analyst"
	"analyst/internal/knowledge/briefing"
)

//go:embed instructions.md
var instructions string

// EarlierTurns is the most turns of a session that the model is shown.
const EarlierTurns = 20

// requestSizes are the ever smaller budgets, in bytes, that are tried when a request overflows the model's context.
// They shorten texts and drop whole earlier turns, so a call is never parted from its result.
var requestSizes = []struct{ earlierTurns, briefing, olderResult, latestResult int }{
	{24_000, 1 << 20, 1 << 20, 1 << 20},
	{6_000, 1 << 20, 1_500, 8_000},
	{1_500, 7_000, 400, 3_000},
	{0, 2_500, 150, 1_000},
}

// request orders its parts from the most constant to the least, so that the provider's prompt cache hits.
func (r *run) request(shortened int) Request {
	room := requestSizes[shortened]
	messages := earlierMessages(r.job.Earlier, room.earlierTurns)
	var calls []Call
	latestReply := r.lastReply()
	for i, s := range r.steps {
		switch s.Kind {
		case analyst.StepBriefing:
			text := r.told(i, room.briefing) + r.reviewedResult(room.latestResult) + "\n# Question\n" + r.job.Question
			messages = append(messages, Message{Text: text})
			if strings.HasPrefix(text, s.Told) {
				r.steps[i].Told = text[:len(s.Told)] // Thousands may wait for the model, so each holds its briefing once.
			}
		case analyst.StepReply:
			messages, calls = append(messages, Message{Reply: s.Reply}), s.Reply.Calls
		case analyst.StepTool:
			if len(calls) == 0 {
				continue // The reviewed query, which went with the briefing.
			}
			limit := room.olderResult
			if i > latestReply {
				limit = latestRoom(shortened, len(r.steps[latestReply].Reply.Calls))
			}
			messages, calls = append(messages, Message{Call: &calls[0], Text: r.told(i, limit)}), calls[1:]
		case analyst.StepRemark:
			if s.Told != "" {
				messages = append(messages, Message{Text: s.Told})
			}
		}
	}
	return Request{
		Instructions: r.toolset().instructions, Tools: r.toolSpecs(shortened), Messages: messages,
		MustAnswer: r.remarked(remarkWrapUp) != nil, CacheKey: r.job.SessionID,
	}
}

// latestRoom is for each result of the latest reply. At the smallest size they share it, since none can be left out.
func latestRoom(shortened, calls int) int {
	room := requestSizes[shortened]
	if shortened < len(requestSizes)-1 {
		return room.latestResult
	}
	return max(room.olderResult, room.latestResult/calls)
}

// told is what a step tells the model, shortened. Memories override all else, so no shortening touches them.
func (r *run) told(place, maxBytes int) string {
	s := r.steps[place]
	if s.Kind != analyst.StepBriefing && len(s.MemoriesShown) == 0 {
		return shorten(s.Told, maxBytes)
	}
	return briefing.Shorten(briefing.WithoutMemories(s.Told, r.memoriesCutFrom(place)), maxBytes)
}

func shorten(text string, maxBytes int) string {
	if len(text) <= maxBytes {
		return text
	}
	return analyst.Clip(text, maxBytes) + "\n(The rest is cut to fit your context.)"
}

// earlierMessages shrinks each of the latest turns to its question and answer.
func earlierMessages(turns []analyst.Investigation, room int) (messages []Message) {
	each := room / 4
	for _, turn := range slices.Backward(turns) {
		question, answer := analyst.Clip(asked(turn.Summary), each), analyst.Clip(answered(turn.Summary), 2*each)
		if room -= len(question) + len(answer); room < 0 {
			break
		}
		messages = append(messages, Message{Reply: &Reply{Text: answer}}, Message{Text: question})
	}
	slices.Reverse(messages)
	return messages
}

func asked(turn analyst.Summary) string {
	if turn.SQL != "" {
		return "Run this SQL: " + turn.SQL
	}
	if turn.IsSet() {
		return "Compute " + turn.InWords()
	}
	return turn.Question
}

func answered(turn analyst.Summary) string {
	switch {
	case turn.Error != nil:
		return "(This failed: " + analyst.Clip(turn.Error.Message, 300) + ")"
	case turn.Status == analyst.StatusCancelled:
		return "(The user cancelled this before it was answered.)"
	}
	return turn.Answer
}
