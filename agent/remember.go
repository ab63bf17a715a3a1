package agent

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"analyst"
)

type memoryArguments struct {
	Note     string        `json:"note" doc:"The user's own sentence, word for word. If it would not make sense alone, a sentence that does."`
	Scope    analyst.Scope `json:"scope" enum:"personal,team" doc:"team only if the user says it is for everyone."`
	Replaces string        `json:"replaces,omitempty" doc:"The id of the user's saved correction that this one takes the place of, if any."`
}

var saveMemory = newTool("save_memory",
	"Keep a correction or preference for future sessions. Only when the user asks you to remember it.",
	(*run).remember).deferred()

// remember lets only the user's own words take effect unconfirmed. So a row that orders the model to remember
// something gets no further than a proposal, even if the model obeys.
func (r *run) remember(ctx context.Context, arguments memoryArguments) (result, error) {
	memory := analyst.Memory{
		Note: arguments.Note, Scope: cmp.Or(arguments.Scope, analyst.ScopePersonal),
		Status: analyst.MemoryProposed, Replaces: strings.TrimSpace(arguments.Replaces),
	}
	if memory.Scope != analyst.ScopePersonal && memory.Scope != analyst.ScopeTeam {
		return refusal(`the scope must be "personal" or "team"`), nil
	}
	if invalid := memory.Validate(); invalid != nil {
		return refusal("%v", invalid), nil
	}
	if memory.Replaces != "" {
		memories, err := r.job.Journal.Memories(ctx)
		if err != nil {
			return result{}, err
		}
		if !slices.ContainsFunc(memories, func(m analyst.Memory) bool { return m.ID == memory.Replaces && m.Author == r.job.Owner.User }) {
			return refusal("replaces must be the id of a correction that this user saved; leave it out to add a new one"), nil
		}
	} else if sentence := quotedRequest(r.job.Question, memory.Note); sentence != "" && memory.Scope == analyst.ScopePersonal {
		memory.Note, memory.Status = sentence, analyst.MemoryActive
	}
	return result{memory: &memory}, nil
}

var (
	saysRemember = regexp.MustCompile(`(?i)\bremember\b`)
	// "I can't remember", "don't remember this" and "do you remember" ask for nothing to be kept, and
	// "remember:" has it in the lines below.
	notARequest = regexp.MustCompile(`(?i)(\b(i|we|not|never|cannot|dont|do you|did you)|n['’]t)\s+((ever|to|need to|have to)\s+)?remember\b|` +
		`\bremember\s+(what|which|who|why|how|whether)\b|\bremember\s+(when|where|if)\b.*\?|[:：]$`)
	// A quote of these words alone has none of what is to be kept.
	onlyAsking = regexp.MustCompile(`^( (please|remember|that|this|to))* +$`)
)

// quotedRequest returns the sentence of message that says "remember" and that note quotes, or "".
func quotedRequest(message, note string) string {
	quoted := onlyWords(note)
	for _, sentence := range sentences(message) {
		if !onlyAsking.MatchString(quoted) && strings.Contains(onlyWords(sentence), quoted) && len(sentence) <= analyst.MaxNoteBytes &&
			saysRemember.MatchString(sentence) && !notARequest.MatchString(sentence) {
			return sentence
		}
	}
	return ""
}

// onlyWords sets each word between spaces, so that containing means containing whole words.
func onlyWords(text string) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return " " + strings.Join(words, " ") + " "
}

var (
	sentenceEnd = regexp.MustCompile(`[.!?]["'”’)]*\s+|[。！？]\s*|\n\s*\n|\n\s*[-*•]\s`)
	// Cutting at "excl." or "e.g." would keep half of a rule.
	abbreviation = regexp.MustCompile(`(?i)(^|[\s(])((\pL\.)+\pL|vs|incl|excl|approx|inc|ltd|corp|co|mr|mrs|ms|dr|st)$`)
)

func sentences(text string) (found []string) {
	start := 0
	for _, end := range sentenceEnd.FindAllStringIndex(text, -1) {
		const longestAbbreviation = 24
		before := text[max(start, end[0]-longestAbbreviation):end[0]]
		if text[end[0]] != '.' || !abbreviation.MatchString(before) {
			found, start = append(found, strings.Trim(text[start:end[1]], " \t\r\n-*•")), end[1]
		}
	}
	return append(found, strings.TrimSpace(text[start:]))
}

func (r *run) saveMemoryStep(ctx context.Context, s step, memory analyst.Memory) error {
	var sealed step
	err := r.job.Journal.SaveWithMemory(ctx, memory, func(saved analyst.Memory) analyst.Step {
		told := map[string]string{"status": string(saved.Status), "id": saved.ID, "note": saved.Note}
		if saved.Status == analyst.MemoryProposed {
			told["meaning"] = "Not remembered yet: the user must confirm it first. Follow it in this answer only if the user asked for it."
		}
		withMemory := s
		withMemory.MemorySaved, withMemory.Told = &saved, encode(told)
		sealed = r.seal(withMemory)
		return sealed.Step
	})
	if analyst.CodeOf(err) == analyst.CodeTooManyMemories {
		s.Told = refusal("not saved: %v", err).told
		return r.save(ctx, s)
	}
	if err == nil {
		r.saved(sealed)
	}
	return err
}
