package client

import (
	"context"
	"net/http"
	"net/url"
	"os"
	"path/filepath"

	"analyst"
)

// Bytes is a request's body that is sent as it is, and not as JSON.
type Bytes []byte

// Upload sends a file, for a submission to attach.
func (c Client) Upload(ctx context.Context, path string) (file analyst.File, err error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return file, err
	}
	err = c.Do(ctx, http.MethodPost, "/v1/files?name="+url.QueryEscape(filepath.Base(path)), nil, Bytes(content), &file)
	return file, err
}
