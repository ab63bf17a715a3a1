package worker

import (
	"context"
	"sync"
	"time"

	"analyst"
)

// confirmEvery is far below the age at which the sweep publishes an ending again.
const confirmEvery = 50 * time.Millisecond

// published gathers endings that the results stream has, so that one statement can mark many.
type published struct {
	mutex   sync.Mutex
	endings []analyst.Summary
}

func (p *published) add(ending analyst.Summary) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.endings = append(p.endings, ending)
}

func (p *published) take() (endings []analyst.Summary) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	endings, p.endings = p.endings, nil
	return endings
}

// confirmPublished goes once more after ctx has ended.
func (w *Worker) confirmPublished(ctx context.Context) {
	for live := true; live; {
		live = pause(ctx, confirmEvery)
		if endings := w.published.take(); len(endings) > 0 {
			limited, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
			_ = w.courier.Confirm(limited, endings...) // The sweep makes up for it.
			cancel()
		}
	}
}
