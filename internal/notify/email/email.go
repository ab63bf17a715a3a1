// Package email delivers by SMTP: the report as HTML with its charts, and as text.
package email

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	netmail "net/mail"
	"net/textproto"
	"strings"

	"github.com/wneessen/go-mail"
	"github.com/wneessen/go-mail/smtp"

	"analyst/internal/export"
	"analyst/internal/neterr"
	"analyst/internal/notify"
)

// Sender submits mail to one server.
type Sender struct {
	host    string
	from    *netmail.Address
	options []mail.Option
}

// Send implements notify.Sender.
func (s *Sender) Send(ctx context.Context, to notify.Destination, message notify.Message) error {
	recipients, err := netmail.ParseAddressList(to.Address)
	if err != nil {
		return notify.Permanent("the destination's address is not valid")
	}
	letter, err := s.compose(ctx, recipients, message)
	if err != nil {
		return err
	}
	return s.connect(ctx, func(conn *smtp.Client) error { return submit(conn, letter, message.Reached) })
}

// Check logs in and names the sender, but sends nothing.
func (s *Sender) Check(ctx context.Context) error {
	return s.connect(ctx, func(conn *smtp.Client) error {
		return nameSender(conn, (&netmail.Address{Address: s.from.Address}).String())
	})
}

func (s *Sender) connect(ctx context.Context, talk func(*smtp.Client) error) error {
	client, err := mail.NewClient(s.host, s.options...)
	if err != nil {
		return err
	}
	conn, err := client.DialToSMTPClientWithContext(ctx)
	if err != nil {
		return whyNotConnected(err)
	}
	// Once the server has taken the letter, a failure to part must not send it again.
	defer func() { _ = client.CloseWithSMTPClient(conn) }()
	defer context.AfterFunc(ctx, func() { _ = conn.Text.Close() })()
	return talk(conn)
}

func (s *Sender) compose(ctx context.Context, recipients []*netmail.Address, m notify.Message) (*mail.Msg, error) {
	letter := mail.NewMsg(mail.WithNoDefaultUserAgent())
	letter.FromMailAddress(s.from)
	letter.ToMailAddress(recipients...)
	letter.Subject(m.Title())
	// Mail programs show only one of two letters that have the same id.
	letter.SetMessageIDWithValue(m.ID + s.from.Address[strings.LastIndex(s.from.Address, "@"):])
	letter.SetGenHeader("Auto-Submitted", "auto-generated")

	// Mail programs show neither SVG nor data: addresses, so the charts are attached.
	around := export.Letter{Title: m.Title(), Notice: m.Notice(), URL: m.URL}
	for i, chart := range m.Answer.Charts {
		png, err := m.PNG(ctx, chart)
		if err != nil {
			return nil, err
		}
		name := fmt.Sprintf("chart-%d.png", i+1)
		if err := letter.EmbedReader(name, bytes.NewReader(png)); err != nil {
			return nil, err
		}
		around.Images = append(around.Images, "cid:"+name)
	}

	var html strings.Builder
	if err := export.Mail(&html, m.Answer, around); err != nil {
		return nil, err
	}
	letter.SetBodyString(mail.TypeTextPlain, strings.TrimSpace(m.Text()+"\n\n"+m.URL))
	letter.AddAlternativeString(mail.TypeTextHTML, html.String())
	return letter, nil
}

// whyNotConnected is never permanent: an operator can mend the settings while the letter waits.
func whyNotConnected(err error) error {
	reply, isReply := errors.AsType[*textproto.Error](err)
	switch text := err.Error(); {
	case strings.Contains(text, "AUTH"):
		return notify.Temporary(0, "the mail server did not accept the login of ANALYST_SMTP_URL")
	case isReply:
		return notify.Temporary(0, "the mail server answered %d", reply.Code)
	case strings.Contains(text, "does not support STARTTLS"):
		return notify.Temporary(0, "the mail server offers no TLS; if that is meant, add ?tls=off to ANALYST_SMTP_URL")
	}
	return notify.Temporary(0, "the mail server could not be reached: %s", neterr.Cause(err))
}
