package webapi

import (
	"bytes"
	"context"
	"fmt"
	"time"

	"github.com/slack-go/slack"
	"go.uber.org/zap"

	"analyst"
	"analyst/internal/slack/blocks"
)

// imageWaits are the pauses after Slack has refused a message with charts. It does so until it has processed them.
var imageWaits = []time.Duration{time.Second, 2 * time.Second, 4 * time.Second}

// Draw makes a PNG.
type Draw func(context.Context, analyst.Chart) ([]byte, error)

type chartKey struct {
	answer string
	number int
}

// PutAnswer is Put for an answer with its charts. id is the same at each attempt. Rather than lose the answer, it
// leaves out the charts, and then writes the table as text.
func (c *Client) PutAnswer(ctx context.Context, at Place, id string, answer blocks.Answer, draw Draw) (err error) {
	if answer.Files, err = c.uploadCharts(ctx, id, answer.Charts, draw); err != nil {
		return err
	}
	isRefused := func() bool {
		_, err = c.Put(ctx, at, answer.Message())
		return HasCode(err, "invalid_blocks", "invalid_blocks_format", "msg_blocks_too_long")
	}
	if !isRefused() {
		return err
	}

	if len(answer.Files) > 0 {
		for _, wait := range imageWaits {
			select {
			case <-time.After(wait):
			case <-ctx.Done():
				return classify(ctx.Err())
			}
			if !isRefused() {
				return err
			}
		}
		c.log.Warn("Slack refused an answer, so it goes without its charts", zap.String("id", id), zap.Error(err))
		if answer.Files = nil; !isRefused() {
			return err
		}
	}

	c.log.Warn("Slack refused an answer, so its table goes as text", zap.String("id", id), zap.Error(err))
	answer.TablesAsText = true
	isRefused()
	return err
}

// uploadCharts fails only for a rate limit. After any other failure, the message says that a chart is missing.
func (c *Client) uploadCharts(ctx context.Context, id string, all []analyst.Chart, draw Draw) (map[int]string, error) {
	files := map[int]string{}
	for i, chart := range all[:min(len(all), blocks.MaxCharts)] {
		file, err := c.upload(ctx, chartKey{id, i + 1}, chart, draw)
		if RetryAfter(err) > 0 {
			return nil, err
		}
		if err != nil {
			// The others would fare no better, and could use up the time that the answer needs.
			c.log.Warn("could not upload a chart to Slack", zap.String("id", id), zap.Error(err))
			break
		}
		files[i] = file
	}
	return files, nil
}

// upload names no channel, so only those who see the message that shows the file can see it.
func (c *Client) upload(ctx context.Context, key chartKey, chart analyst.Chart, draw Draw) (file string, err error) {
	if file, isUploaded := c.uploads.Get(key); isUploaded {
		return file, nil
	}
	png, err := draw(ctx, chart)
	if err != nil {
		return "", err
	}
	err = c.call("files", func() error {
		uploaded, err := c.api.UploadFileContext(ctx, slack.UploadFileParameters{
			Filename: fmt.Sprintf("chart-%d.png", key.number), Reader: bytes.NewReader(png), FileSize: len(png),
		})
		if err == nil {
			file = uploaded.ID
			c.uploads.Add(key, file)
		}
		return err
	})
	return file, err
}
