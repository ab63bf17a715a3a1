package openai

import (
	"bytes"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"analyst/agent"
)

// workarounds is a set of changes to our usual request. An answer is as right with any of them as without.
type workarounds uint32

const (
	noPrograms workarounds = 1 << iota
	noToolSearch
	noEffort
	effortNone
	noEncryptedReasoning
	noCacheKey
	noToolChoice
	noStreamOptions
	noStream
	noReasoningSentBack
	reasoningInEveryReply
	noTextBesideCalls
)

func (w workarounds) has(change workarounds) bool { return w&change != 0 }

var (
	refusing = anyOf(`not (\w+ )?(support|permitted|allowed|available|enabled)`, `n't support`, `unsupported`,
		`unknown`, `unrecogni[sz]ed`, `unexpected (keyword|field)`, `invalid.value`, `only supported`, `please remove`)
	demanding = regexp.MustCompile(`(?i)must be passed back|missing|to 'none'`)
	// Gemini on Vertex AI says no more than this of a reply that has both text and calls.
	vague = regexp.MustCompile(`contains an invalid argument`)
	// What a server does take is often listed after what it does not.
	alternatives = regexp.MustCompile(`(?is)(supported (values|types|tools) (are|include)|expected one of).*`)
)

// workaround is a change, for a failure that has its wording and names its feature.
type workaround struct {
	change           workarounds
	wording, feature *regexp.Regexp
	// does completes "requests now …".
	does string
}

func without(change workarounds, what, feature string) workaround {
	return workaround{change, refusing, regexp.MustCompile(`(?i)` + feature), "go without " + what}
}

var knownWorkarounds = []workaround{
	without(noPrograms, "programmatic tool calling", `programmatic|allowed_callers`),
	without(noToolSearch, "tool search", `tool.search|defer_loading`),
	without(noEffort, "a reasoning effort",
		`reasoning.effort|^reasoning |['"]reasoning['"]|support (thinking|reasoning)`),
	without(noEncryptedReasoning, "encrypted reasoning", `^include\b|['"]include['"]|encrypted.content`),
	without(noCacheKey, "a cache key", `prompt_cache_key`),
	without(noToolChoice, "a tool choice", `tool.choice`),
	without(noStreamOptions, "stream options", `stream_options|include_usage`),
	without(noStream, "streaming", `^stream `),
	without(noReasoningSentBack, "the model's earlier reasoning",
		`reasoning_(content|details)|thinking_blocks|messages\W.*\b(reasoning|extra_content)\b`),
	{effortNone, demanding, regexp.MustCompile(`reasoning_effort`), "turn reasoning off, so as to use tools"},
	{reasoningInEveryReply, demanding, regexp.MustCompile(`reasoning_content`), "give each reply a reasoning_content"},
	{noTextBesideCalls, vague, vague, "go without what the model said beside its calls"},
}

// attempt is a request with one more change, and the failure that asked for it.
type attempt struct {
	workaround
	cause string
}

// nextAttempt takes the feature that a failure names first, of those that would change the request.
func (m *model) nextAttempt(request agent.Request, made workarounds, f *failure) (attempt, bool) {
	if !f.mayNameAFeature() {
		return attempt{}, false
	}
	sent, err := m.api.body(request, made)
	if err != nil {
		return attempt{}, false
	}
	named := f.param + " " + valueAt(sent, f.param) + " " + alternatives.ReplaceAllString(f.message, "")
	var next attempt
	earliest := len(named)
	for _, known := range knownWorkarounds {
		at := known.feature.FindStringIndex(named)
		if at == nil || at[0] >= earliest || !known.wording.MatchString(f.signs()) {
			continue
		}
		if body, err := m.api.body(request, made|known.change); err == nil && !bytes.Equal(body, sent) {
			next, earliest = attempt{known, f.message}, at[0]
		}
	}
	return next, earliest < len(named)
}

// mayNameAFeature includes status 500, which local servers give for a request that they cannot read.
func (f *failure) mayNameAFeature() bool {
	switch f.status {
	case 0, http.StatusBadRequest, http.StatusUnprocessableEntity,
		http.StatusInternalServerError, http.StatusNotImplemented:
		return !f.isSlip()
	}
	return false
}

// valueAt returns the name that a parameter such as tools[7].type has, since OpenAI abridges it in its message.
func valueAt(body []byte, param string) string {
	if !strings.HasPrefix(param, "tools") || !strings.HasSuffix(param, ".type") {
		return ""
	}
	return gjson.GetBytes(body, strings.NewReplacer("[", ".", "]", "").Replace(param)).Str
}

// remember makes every later request start with these changes.
func (m *model) remember(tried []attempt) {
	for _, one := range tried {
		before := workarounds(m.needed.Or(uint32(one.change)))
		if !before.has(one.change) && m.OnWorkaround != nil {
			m.OnWorkaround(fmt.Sprintf("requests to %s now %s; its server said: %s", m.Model, one.does, one.cause))
		}
	}
}
