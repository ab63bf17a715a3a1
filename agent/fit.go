package agent

import (
	"context"
	"reflect"
	"slices"

	"analyst"
)

// minReplyTokens is the room that a prompt must leave for a reply.
const minReplyTokens = 1_500

// shortening is how far a request is cut down. It is stored with the reply, and the next request starts from it.
type shortening struct {
	// Shortened is a place in requestSizes.
	Shortened int `json:"squeeze,omitempty"`
	// LeftOut counts the turn's oldest replies that are not sent, nor their results.
	LeftOut int `json:"left_out,omitempty"`
}

// fitted is a reply, and what it took to get it.
type fitted struct {
	reply Reply
	shortening
	// overflow says why a longer request would not do.
	overflow error
}

// fitRequest shortens the request until the model has read all of it and had room to reply.
func (r *run) fitRequest(ctx context.Context, ask func(context.Context, Request) (Reply, error)) (fitted, error) {
	var got fitted
	if i := r.lastReply(); i >= 0 {
		got.shortening = r.steps[i].shortening
	}
	for {
		request := r.shortenedRequest(got.shortening)
		reply, err := ask(ctx, request)
		if err == nil {
			err = r.checkNotCut(request, got.Shortened, reply)
		}

		overflow := err
		if err == nil && isCrowdedOut(reply) {
			overflow = analyst.Errorf(analyst.CodeContextOverflow,
				"the model's context had room for only %d tokens of reply", reply.Usage.OutputTokens)
		}
		if analyst.CodeOf(overflow) == analyst.CodeContextOverflow {
			if next, ok := r.shorterThan(request, got.shortening); ok {
				got.shortening, got.overflow = next, overflow
				continue
			}
		}
		got.reply = reply
		return got, err
	}
}

// isCrowdedOut holds for a reply that was stopped after a few words. We set no limit, so the prompt took the room.
func isCrowdedOut(reply Reply) bool {
	return reply.CutShort && reply.Usage.InputTokens >= minCountedTokens && reply.Usage.OutputTokens < minReplyTokens
}

// shorterThan passes over sizes that change nothing. After the smallest it leaves out replies, but never the latest.
func (r *run) shorterThan(request Request, now shortening) (next shortening, ok bool) {
	for next = now; next.Shortened < len(requestSizes)-1; {
		next.Shortened++
		if !reflect.DeepEqual(r.shortenedRequest(next), request) {
			return next, true
		}
	}
	next.LeftOut++
	return next, next.LeftOut < r.countReplies()
}

func (r *run) shortenedRequest(by shortening) Request {
	request := r.request(by.Shortened)
	if by.LeftOut == 0 {
		return request
	}
	var replies []int
	for i, message := range request.Messages {
		if message.Reply != nil {
			replies = append(replies, i)
		}
	}
	replies = replies[len(replies)-r.countReplies():] // The others are earlier turns' answers.
	request.Messages = slices.Delete(request.Messages, replies[0], replies[by.LeftOut])
	return request
}

func (r *run) countReplies() (count int) {
	for _, s := range r.steps {
		if s.Reply != nil {
			count++
		}
	}
	return count
}
