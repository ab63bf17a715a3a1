package email

import (
	"errors"
	"fmt"
	"net/textproto"
	"slices"

	"github.com/wneessen/go-mail"
	"github.com/wneessen/go-mail/smtp"

	"analyst/internal/notify"
)

// submit sends a letter to each recipient who is not among reached, and whom the server accepts. The library's own
// way sends to nobody if one is refused.
func submit(conn *smtp.Client, letter *mail.Msg, reached []string) error {
	from, fromErr := letter.GetSender(false)
	recipients, toErr := letter.GetRecipients()
	if err := errors.Join(fromErr, toErr); err != nil {
		return err
	}
	if err := nameSender(conn, from); err != nil {
		return err
	}

	var accepted []string
	var refusal *notify.Failure
	for _, recipient := range recipients {
		if slices.Contains(reached, recipient) {
			continue
		}
		if err := conn.Rcpt(recipient); err == nil {
			accepted = append(accepted, recipient)
		} else if refusal == nil || refusal.Permanent { // One that may pass decides, so that it is tried again.
			refusal = whyRefused("a recipient", err)
		}
	}
	if len(accepted) > 0 {
		if err := write(conn, letter); err != nil {
			return whyRefused("the letter", err)
		}
	}
	if refusal == nil {
		return nil
	}

	if refusal.Reached = slices.Concat(reached, accepted); len(refusal.Reached) > 0 {
		refusal.Reason += fmt.Sprintf("; it took the letter for %d of %d", len(refusal.Reached), len(recipients))
	}
	return refusal
}

// nameSender never fails for good: an operator can mend the settings while the letter waits.
func nameSender(conn *smtp.Client, from string) error {
	if err := conn.Mail(from); err != nil {
		return notify.Temporary(0, "%s", whyRefused("the sender", err).Reason)
	}
	return nil
}

func write(conn *smtp.Client, letter *mail.Msg) error {
	data, err := conn.Data()
	if err != nil {
		return err
	}
	if _, err := letter.WriteTo(data); err != nil {
		_ = conn.Text.Close() // Closing data would send half of a letter.
		return err
	}
	return data.Close()
}

// whyRefused gives the server's code without its words, which usually repeat the address.
func whyRefused(what string, err error) *notify.Failure {
	const loginRequired = 530
	reply, isReply := errors.AsType[*textproto.Error](err)
	switch {
	case !isReply:
		return notify.Temporary(0, "the connection to the mail server was lost")
	case reply.Code == loginRequired:
		return notify.Temporary(0, "the mail server wants a login in ANALYST_SMTP_URL")
	}
	return &notify.Failure{
		Reason:    fmt.Sprintf("the mail server refused %s with %d", what, reply.Code),
		Permanent: reply.Code/100 == 5,
	}
}
