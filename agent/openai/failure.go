package openai

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html"

	"analyst"
)

const (
	maxMessageBytes = 600
	// maxFailureBytes is how much of an error's body is read. Some repeat the whole request.
	maxFailureBytes = 1 << 20
	// maxGateways is how many errors may be wrapped in one another.
	maxGateways = 3
	// maxPageLines takes in the title and the first words of an error page, and leaves out its advice and menus.
	maxPageLines = 3
)

// failure is what a server said was wrong, in whichever of their many forms.
type failure struct {
	// status is 0 for an error within a stream that gives none.
	status int
	header http.Header
	// codes are its code, type and the like, joined by spaces.
	codes string
	param string
	// message is fit to show: one short line, without the key.
	message string
	// generation is the model's call that the server refused.
	generation string
	// retryDelay is Google's form of Retry-After, such as 36s.
	retryDelay string
}

func (f *failure) Error() string { return f.message }

// signs are searched together, since servers agree on no codes.
func (f *failure) signs() string { return f.codes + " " + f.message }

func (c client) failure(status int, body string) *failure {
	f := &failure{status: status}
	said := f.read(body[:min(len(body), maxFailureBytes)], maxGateways)
	f.message = c.showable(cmp.Or(strings.TrimSpace(said), http.StatusText(f.status), "no cause was given"))
	f.generation = c.showable(f.generation)
	return f
}

// read takes a body's fields, and returns its message.
func (f *failure) read(text string, gateways int) string {
	text = strings.TrimSpace(text)
	if strings.HasPrefix(text, "<") {
		return pageText(text)
	}
	body := gjson.Parse(text)
	if body.IsArray() {
		body = body.Get("0")
	}
	if gateways < 0 || !body.IsObject() {
		return text
	}
	if inner := body.Get("error"); inner.IsObject() {
		body = inner
	}
	f.readFields(body)

	said := cmp.Or(complaints(body.Get("message")), body.Get("error").Str, complaints(body.Get("detail")))
	if said == "" {
		return text
	}
	said = f.read(said, gateways-1)
	// OpenRouter says only "Provider returned error", and has the provider's own words apart.
	if cause := body.Get("metadata.raw").String(); cause != "" {
		said += ": " + f.read(cause, gateways-1)
	}
	return said
}

func (f *failure) readFields(body gjson.Result) {
	for _, name := range []string{"code", "status_code", "status", "type"} {
		value := body.Get(name)
		f.codes += " " + value.String()
		status := int(value.Int())
		if f.status == 0 && status >= http.StatusBadRequest && http.StatusText(status) != "" {
			f.status = status
		}
	}
	f.codes += " " + body.Get("details.#.violations.#.quotaId").Raw
	f.param = cmp.Or(body.Get("param").Str, f.param)
	f.generation = cmp.Or(body.Get("failed_generation").Str, f.generation)
	f.retryDelay = cmp.Or(body.Get("details.#(retryDelay).retryDelay").Str, f.retryDelay)
}

// complaints words a message that is a list of validation errors, without the input that each one repeats.
func complaints(message gjson.Result) string {
	list := message
	if message.IsObject() {
		list = message.Get("detail")
	}
	var lines []string
	for _, complaint := range list.Array() {
		var path []string
		for _, name := range complaint.Get("loc").Array() {
			path = append(path, name.String())
		}
		if len(path) > 0 {
			lines = append(lines, strings.Join(path, ".")+": "+complaint.Get("msg").Str)
		}
	}
	return cmp.Or(strings.Join(lines, "; "), message.String())
}

// pageText is the start of what a proxy's error page says.
func pageText(page string) string {
	var lines []string
	tokens, hidden := html.NewTokenizer(strings.NewReader(page)), false
	for kind := tokens.Next(); kind != html.ErrorToken && len(lines) < maxPageLines; kind = tokens.Next() {
		token := tokens.Token()
		line := analyst.OneLine(token.Data)
		if kind == html.TextToken && !hidden && line != "" && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
		hidden = kind == html.StartTagToken && (token.Data == "script" || token.Data == "style")
	}
	return strings.Join(lines, " - ")
}

// Providers echo a wrong key with only its middle starred out.
var maskedKey = regexp.MustCompile(`[\w-]*\*{4,}[\w-]*`)

func (c client) showable(text string) string {
	const placeholder = 4 // Shorter keys are the "x" that a local server is given.
	if len(c.APIKey) > placeholder {
		text = strings.ReplaceAll(text, c.APIKey, "[key]")
	}
	text = maskedKey.ReplaceAllString(text, "[key]")
	return analyst.Clip(analyst.OneLine(analyst.Storable(text)), maxMessageBytes)
}
