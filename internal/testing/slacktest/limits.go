package slacktest

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

const (
	maxText       = 4_000 // That of chat.update. chat.postMessage takes more.
	maxBlocks     = 50
	maxTableRows  = 100
	maxRowCells   = 20
	maxTableText  = 10_000
	maxButtons    = 25
	maxTextObject = 3_000
	maxMarkdown   = 12_000
	// maxBlocksText is not documented. Users report msg_blocks_too_long from about here (slackapi/bolt-js#2509).
	maxBlocksText = 13_000
)

var blockTypes = []string{"rich_text", "table", "image", "actions", "section", "context", "markdown"}

type field struct {
	path        string
	least, most int
}

// lengths are in characters, by the type of the object.
var lengths = map[string][]field{
	"text":       {{"text", 1, maxBlocksText}},
	"raw_text":   {{"text", 1, maxTableText}},
	"plain_text": {{"text", 1, maxTextObject}},
	"mrkdwn":     {{"text", 1, maxTextObject}},
	"markdown":   {{"text", 1, maxMarkdown}},
	"image":      {{"alt_text", 1, 2_000}},
	"button":     {{"text.text", 1, 75}, {"action_id", 0, 255}, {"value", 0, 2_000}, {"url", 0, 3_000}},
}

// Check returns the error code with which Slack would refuse a message, and why. Both are empty for a good one.
func Check(text, blocks string) (code, why string) {
	parsed := gjson.Parse(blocks)
	switch {
	case text == "" && blocks == "":
		return "no_text", "an empty message"
	case utf8.RuneCountInString(text) > maxText:
		return "msg_too_long", "the length of text"
	case blocks == "":
		return "", ""
	case !gjson.Valid(blocks) || !parsed.IsArray():
		return "invalid_blocks_format", "blocks that are no list"
	}
	if broken := brokenLimits(parsed); len(broken) > 0 {
		return "invalid_blocks", broken[0]
	}
	if characters(parsed) > maxBlocksText {
		return "msg_blocks_too_long", "the text of all blocks"
	}
	return "", ""
}

func brokenLimits(blocks gjson.Result) (broken []string) {
	within := func(what string, count, least, most int) {
		if count < least || count > most {
			broken = append(broken, fmt.Sprintf("%s: %d, not %d to %d", what, count, least, most))
		}
	}
	within("blocks", len(blocks.Array()), 0, maxBlocks)
	within("tables", len(blocks.Get(`#(type=="table")#`).Array()), 0, 1)
	for _, block := range blocks.Array() {
		if !slices.Contains(blockTypes, block.Get("type").Str) {
			broken = append(broken, "a block of type "+block.Get("type").Str)
		}
	}

	walk(blocks, func(part gjson.Result) {
		kind := part.Get("type").Str
		for _, f := range lengths[kind] {
			within("the "+f.path+" of "+kind, utf8.RuneCountInString(part.Get(f.path).Str), f.least, f.most)
		}
		switch kind {
		case "rich_text", "rich_text_section", "rich_text_preformatted":
			within("elements of "+kind, len(part.Get("elements").Array()), 1, maxBlocksText)
		case "actions":
			within("buttons", len(part.Get("elements").Array()), 1, maxButtons)
		case "table":
			rows := part.Get("rows").Array()
			within("rows", len(rows), 1, maxTableRows)
			within("column settings", len(part.Get("column_settings").Array()), 0, maxRowCells)
			within("characters of a table", characters(part), 1, maxTableText)
			for _, row := range rows {
				within("cells", len(row.Array()), len(rows[0].Array()), min(len(rows[0].Array()), maxRowCells))
			}
		}
	})
	return broken
}

func characters(value gjson.Result) (count int) {
	walk(value, func(part gjson.Result) { count += utf8.RuneCountInString(part.Get("text").Str) })
	return count
}

// walk visits every object within a value.
func walk(value gjson.Result, visit func(gjson.Result)) {
	if value.IsObject() {
		visit(value)
	}
	if value.Type == gjson.JSON {
		value.ForEach(func(_, inner gjson.Result) bool {
			walk(inner, visit)
			return true
		})
	}
}
