package openai

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"analyst/agent"
)

// opening is what decides the part of a request that is the same for every investigation.
type opening struct {
	tools        *agent.ToolSpec // The agent always passes the same slice.
	instructions string
	mustAnswer   bool
}

// encodeBody writes a streaming request. The SDK's encoder reads each value again at every level above it, so it is
// given only the constant params, once, and the history is spliced in. A json.RawMessage goes back byte for byte.
func (c client) encodeBody(request agent.Request, params func() any, historyField string, history []any) (_ []byte, err error) {
	key := opening{instructions: request.Instructions, mustAnswer: request.MustAnswer}
	if len(request.Tools) > 0 {
		key.tools = &request.Tools[0]
	}
	constant, known := c.openings.Load(key)
	if !known {
		if constant, err = json.Marshal(params()); err != nil {
			return nil, err
		}
		c.openings.Store(key, constant)
	}
	body := bytes.NewBuffer(make([]byte, 0, 20<<10))
	body.Write(bytes.TrimSuffix(constant.([]byte), []byte("}")))
	if request.CacheKey != "" {
		fmt.Fprintf(body, `,"prompt_cache_key":%q`, request.CacheKey)
	}
	fmt.Fprintf(body, `,"stream":true,%q:[`, historyField)
	encoder := json.NewEncoder(body)
	encoder.SetEscapeHTML(false)
	for i, item := range history {
		if i > 0 {
			body.WriteByte(',')
		}
		if raw, ok := item.(json.RawMessage); ok {
			body.Write(raw)
		} else {
			err = errors.Join(err, encoder.Encode(item))
		}
	}
	body.WriteString("]}")
	return body.Bytes(), err
}

// message is a plain message of either API.
type message struct {
	Role       string `json:"role"`
	Content    string `json:"content"`
	ToolCallID string `json:"tool_call_id,omitempty"`
}
