package app

import "analyst/internal/notify"

// Senders returns a sender for each kind of destination that the settings allow.
func (s WorkerSettings) Senders() (map[notify.Kind]notify.Sender, error) {
	senders := map[notify.Kind]notify.Sender{}
	return senders, nil
}
