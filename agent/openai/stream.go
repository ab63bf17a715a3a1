package openai

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"
	"unicode"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/ssestream"
	"github.com/tidwall/gjson"

	"analyst"
	"analyst/internal/neterr"
)

type client struct {
	Config
	// sdk is a pointer, since copies of its 3 KB would double the stack of every waiting investigation.
	sdk *sdk.Client
}

// eventHandler reads one event. One that is not JSON, as the closing [DONE] is not, is given as a string. A server
// that does not stream gives its whole reply as the only event.
type eventHandler func(event gjson.Result) (ended bool, err error)

var errSilent = errors.New("silent")

// stream posts a request, and gives each event to handle until the stream ends or handle says that it has.
func (c client) stream(ctx context.Context, path string, body encoder, handle eventHandler) error {
	withBody, err := sentOnce(body)
	if err != nil {
		return err
	}
	call, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	silence := time.AfterFunc(maxSilence, func() { stop(errSilent) })
	defer silence.Stop()

	var response *http.Response
	err = c.sdk.Post(call, path, nil, &response, withBody, option.WithResponseInto(&response))
	if response == nil {
		return connectionError(ctx, call, err)
	}
	defer response.Body.Close()

	switch {
	case response.StatusCode >= http.StatusBadRequest:
		said, _ := io.ReadAll(response.Body) // The SDK has buffered it.
		err = c.failure(response.StatusCode, string(said))
	case err == nil:
		err = c.read(response, func(event gjson.Result) (bool, error) {
			silence.Reset(maxSilence)
			ended, err := handle(event)
			if ended || err != nil {
				drain(response.Body, stop)
			}
			return ended, err
		})
	}

	if failed, ok := errors.AsType[*failure](err); ok {
		failed.header = response.Header
		return failed
	}
	if _, ours := errors.AsType[*analyst.Error](err); ours || err == nil {
		return err
	}
	return connectionError(ctx, call, err)
}

// read goes by the body's first character, since servers give streams all kinds of content types.
func (c client) read(response *http.Response, handle eventHandler) error {
	body := bufio.NewReader(response.Body)
	first, _, err := body.ReadRune()
	for err == nil && (unicode.IsSpace(first) || first == '\uFEFF') {
		first, _, err = body.ReadRune()
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	_ = body.UnreadRune() // It fails only for an empty body.

	kind := response.Header.Get("Content-Type")
	if first == '{' || first == '[' || first == '<' {
		return c.readWhole(body, kind, handle)
	}
	return readEvents(body, kind, handle)
}

func (c client) readWhole(body io.Reader, kind string, handle eventHandler) error {
	whole, err := io.ReadAll(io.LimitReader(body, maxStreamBytes))
	if err != nil {
		return err
	}
	reply := gjson.ParseBytes(whole)
	if gjson.ValidBytes(whole) && (reply.Get("choices.0.message").Exists() || reply.Get("output").IsArray()) {
		if ended, err := handle(reply); ended || err != nil {
			return err
		}
	}
	failed := c.failure(0, string(whole))
	if failed.status != 0 {
		return failed
	}
	return notAStream(kind + " (" + failed.message + ")")
}

func readEvents(body io.Reader, kind string, handle eventHandler) error {
	// Not every server ends its last event with a blank line.
	closed := io.NopCloser(io.MultiReader(body, strings.NewReader("\n\n")))
	events, received := ssestream.NewDecoder(&http.Response{Body: closed}), 0
	for events.Next() {
		data := strings.TrimSpace(string(events.Event().Data))
		if received += len(data); received > maxStreamBytes {
			return analyst.Errorf(analyst.CodeModelRejected,
				"the model's reply passed %d MiB without ending", maxStreamBytes>>20)
		}
		event := gjson.Result{Type: gjson.String, Str: data}
		if gjson.Valid(data) {
			event = gjson.Parse(data)
		}
		if ended, err := handle(event); ended || err != nil {
			return err
		}
	}
	switch {
	case events.Err() != nil:
		return events.Err()
	case received == 0 && kind != "" && !strings.Contains(kind, "event-stream"):
		return notAStream(kind)
	}
	return errCutStream
}

func notAStream(got string) error {
	return analyst.Errorf(analyst.CodeModelRejected,
		"the model server answered with %s, not a stream; check OPENAI_BASE_URL, which usually ends in /v1", got)
}

// drain reads the last bytes of a stream that has ended, so that its connection can be used again.
func drain(body io.Reader, stop context.CancelCauseFunc) {
	defer time.AfterFunc(100*time.Millisecond, func() { stop(nil) }).Stop()
	_, _ = io.Copy(io.Discard, body)
}

var errReplyTooLarge = analyst.Errorf(analyst.CodeModelRejected,
	"the model's reply passed %d MiB or %d tool calls without ending", maxReplyBytes>>20, maxCalls)

var errCutStream = unavailable("its stream ended before the reply did")

func unavailable(reason string) *analyst.Outage {
	return &analyst.Outage{Cause: analyst.Errorf(analyst.CodeModelUnavailable, "the model is unavailable: %s", reason)}
}

func connectionError(ctx, call context.Context, err error) error {
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(context.Cause(call), errSilent):
		return unavailable("it sent nothing for " + maxSilence.String())
	case isTLSMistake(err):
		return analyst.Errorf(analyst.CodeModelRejected,
			"the model server cannot be used: %s; check OPENAI_BASE_URL, and SSL_CERT_FILE for a private authority",
			neterr.Cause(err))
	case neterr.Unreachable(err):
		outage := unavailable("its server cannot be reached (" + neterr.Cause(err) + "); check OPENAI_BASE_URL")
		outage.Unreachable = true
		return outage
	}
	return unavailable(neterr.Cause(err))
}

func isTLSMistake(err error) bool {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return untrusted || errors.Is(err, http.ErrSchemeMismatch)
}
