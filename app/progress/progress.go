// Package progress draws one line of progress through video on a terminal.
package progress

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/mattn/go-isatty"
)

const (
	barWidth  = 24
	redraw    = 100 * time.Millisecond
	eraseLine = "\r\x1b[K"
)

// Bar adds up the progress of several tasks. A nil Bar, and its tasks, do nothing.
type Bar struct {
	out   io.Writer
	verb  string
	start time.Time

	mutex               sync.Mutex
	drawn               time.Time
	done, total, apples int
	closed              bool
}

// New draws an empty bar, or gives nil if out is not a terminal.
func New(out io.Writer, verb string) *Bar {
	if file, ok := out.(*os.File); !ok || !isatty.IsTerminal(file.Fd()) {
		return nil
	}
	b := &Bar{out: out, verb: verb, start: time.Now()}
	b.change(0, 0, 0)
	return b
}

// Task is one video's part of a bar. It belongs to one goroutine.
type Task struct {
	bar                 *Bar
	done, total, apples int
}

// Add gives a task of about so many frames.
func (b *Bar) Add(frames int) *Task {
	b.change(0, frames, 0)
	return &Task{bar: b, total: frames}
}

// Set says how many frames are done, and how many apples they held.
func (t *Task) Set(frames, apples int) { t.move(frames, max(t.total, frames), apples) }

// Finish replaces the estimate of the task's size by what was done.
func (t *Task) Finish() { t.move(t.done, t.done, t.apples) }

func (t *Task) move(done, total, apples int) {
	t.bar.change(done-t.done, total-t.total, apples-t.apples)
	t.done, t.total, t.apples = done, total, apples
}

func (b *Bar) change(done, total, apples int) {
	if b == nil {
		return
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.done, b.total, b.apples = b.done+done, b.total+total, b.apples+apples
	if !b.closed && time.Since(b.drawn) >= redraw {
		b.drawn = time.Now()
		fmt.Fprint(b.out, eraseLine, b.line(time.Since(b.start)))
	}
}

func (b *Bar) line(elapsed time.Duration) string {
	share := float64(b.done) / float64(max(b.total, 1))
	filled := int(share * barWidth)
	line := fmt.Sprintf("%s %s%s %3.0f%%", b.verb, strings.Repeat("█", filled), strings.Repeat("░", barWidth-filled), 100*share)
	if b.apples > 0 {
		line += fmt.Sprintf("  %d apples", b.apples)
	}
	if b.done > 0 {
		left := time.Duration(float64(elapsed) * (1 - share) / share).Round(time.Second)
		line += fmt.Sprintf("  %.0f fps  %s left", float64(b.done)/elapsed.Seconds(), left)
	}
	return line
}

// Close erases the bar.
func (b *Bar) Close() {
	if b == nil {
		return
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.closed = true
	fmt.Fprint(b.out, eraseLine)
}
