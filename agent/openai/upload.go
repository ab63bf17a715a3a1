package openai

import (
	"bytes"
	"io"
	"net/http"

	"github.com/openai/openai-go/v3/option"
)

// encoder writes the body of a request, the same each time.
type encoder func() ([]byte, error)

// sentOnce gives a request a body whose memory is free as soon as it has been sent. The reply may take minutes, and
// thousands may wait for one. A redirect or a stale connection has it encoded again.
func sentOnce(encode encoder) (option.RequestOption, error) {
	encoded, err := encode()
	length, body := int64(len(encoded)), forgetful(encoded)
	return option.WithMiddleware(func(r *http.Request, next option.MiddlewareNext) (*http.Response, error) {
		r.Header.Set("Content-Type", "application/json")
		r.Body, r.ContentLength = body, length
		r.GetBody = func() (io.ReadCloser, error) {
			again, err := encode()
			return forgetful(again), err
		}
		return next(r)
	}), err
}

// forgetful relies on MultiReader, which lets go of a reader at its end.
func forgetful(data []byte) io.ReadCloser { return io.NopCloser(io.MultiReader(bytes.NewReader(data))) }
