package blocks

import (
	"strings"

	"github.com/slack-go/slack"

	"analyst"
)

type style = slack.RichTextSectionTextStyle

// run is a stretch of text in one style.
type run struct {
	text  string
	style style
}

// page gathers a message's blocks.
type page struct {
	blocks []slack.Block
	// elements are the rich text that is not yet in a block, and runs the text that is not yet in an element.
	elements []slack.RichTextElement
	runs     []run
	// wantsGap puts an empty line before the next one, unless that is the first of its element.
	wantsGap bool
	used     int
}

func (p *page) line(runs ...run) {
	if len(p.runs) > 0 {
		p.add(run{text: "\n"})
		if p.wantsGap {
			p.add(run{text: "\n"})
		}
	}
	p.wantsGap = false
	for _, r := range runs {
		p.add(r)
	}
}

func (p *page) add(r run) {
	p.used += len(r.text)
	switch last := len(p.runs) - 1; {
	case r.text == "": // Slack refuses an empty element.
	case last >= 0 && p.runs[last].style == r.style:
		p.runs[last].text += r.text
	default:
		p.runs = append(p.runs, r)
	}
}

func (p *page) heading(text string) {
	if text != "" {
		p.line(run{analyst.Clip(analyst.OneLine(text), headingBytes), style{Bold: true}})
	}
}

func (p *page) code(text string) {
	if text = strings.TrimRight(text, "\n"); text == "" {
		return
	}
	p.endSection()
	p.used += len(text)
	p.elements = append(p.elements, &slack.RichTextPreformatted{
		Type:     slack.RTEPreformatted,
		Elements: []slack.RichTextSectionElement{slack.NewRichTextSectionTextElement(text, nil)},
	})
}

// block adds one that is not rich text.
func (p *page) block(block slack.Block) { p.blocks = append(p.finish(), block) }

func (p *page) buttons(investigationID, url string) {
	button := func(action, value, label string) *slack.ButtonBlockElement {
		text := slack.NewTextBlockObject(slack.PlainTextType, label, false, false)
		return slack.NewButtonBlockElement(action, value, text)
	}
	var buttons []slack.BlockElement
	if investigationID != "" {
		buttons = append(buttons,
			button(ActionRight, investigationID, "Right"), button(ActionWrong, investigationID, "Wrong"))
	}
	if url != "" {
		buttons = append(buttons, button(actionOpen, "", "Open in analyst").WithURL(url))
	}
	if len(buttons) > 0 {
		p.block(slack.NewActionBlock("", buttons...))
	}
}

func (p *page) endSection() {
	var texts []slack.RichTextSectionElement
	for _, r := range p.runs {
		element := slack.NewRichTextSectionTextElement(r.text, nil)
		if r.style != (style{}) {
			element.Style = &r.style
		}
		texts = append(texts, element)
	}
	if len(texts) > 0 {
		p.elements = append(p.elements, slack.NewRichTextSection(texts...))
	}
	p.runs = nil
}

// finish returns the blocks so far.
func (p *page) finish() []slack.Block {
	p.endSection()
	if len(p.elements) > 0 {
		p.blocks = append(p.blocks, slack.NewRichTextBlock("", p.elements...))
	}
	p.elements = nil
	return p.blocks
}
