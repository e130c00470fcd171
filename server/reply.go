package server

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"iter"
	"slices"

	"github.com/mixden/mixden/table"
)

const (
	// maxReplyBytes holds whatever the number of values, since names and kept text take room too.
	maxReplyBytes = 64 << 20
	pieceBytes    = 64 << 10
)

var errLongReply = excessive("the answer is over the limit of %d bytes; ask for less at a time", maxReplyBytes)

// A reply turns JSON Lines into the list "rows" of one object. It is held whole, so that a late error still gets its
// status, and in pieces, so that it is never copied to grow.
type reply struct {
	pieces [][]byte
	size   int
	// betweenRows is set when the last line has ended, and so the next needs a comma.
	betweenRows bool
}

func newReply() *reply {
	r := &reply{pieces: [][]byte{make([]byte, 0, 512)}}
	r.add([]byte(`{"rows":[`))
	return r
}

func (r *reply) add(text []byte) {
	r.size += len(text)
	for len(text) > 0 {
		if len(r.pieces[len(r.pieces)-1]) == pieceBytes {
			r.pieces = append(r.pieces, make([]byte, 0, pieceBytes))
		}
		last := &r.pieces[len(r.pieces)-1]
		n := min(len(text), pieceBytes-len(*last))
		*last = append(*last, text[:n]...)
		text = text[n:]
	}
}

func (r *reply) Write(lines []byte) (int, error) {
	if r.size+len(lines) > maxReplyBytes {
		return 0, errLongReply
	}
	for line := range bytes.Lines(lines) {
		if r.betweenRows {
			r.add([]byte(","))
		}
		line, r.betweenRows = bytes.CutSuffix(line, []byte("\n"))
		r.add(line)
	}
	return len(lines), nil
}

func (r *reply) addTables(ctx context.Context, parts iter.Seq2[*table.Table, error]) error {
	writer, err := table.NewWriter(r, "jsonl")
	if err != nil {
		return err
	}
	for part, err := range parts {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if err := writer.Write(part); err != nil {
			return err
		}
	}
	return writer.Close()
}

func (r *reply) addTable(ctx context.Context, t *table.Table) error {
	return r.addTables(ctx, func(yield func(*table.Table, error) bool) { yield(t, nil) })
}

func (r *reply) addMixtures(parts iter.Seq2[[]json.RawMessage, error]) error {
	for lines, err := range parts {
		if err != nil {
			return err
		}
		for _, line := range lines {
			if _, err := r.Write(append(line, '\n')); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *reply) finish(notes []string) {
	r.add([]byte("]"))
	if len(notes) > 0 {
		list, _ := json.Marshal(notes) // strings can't fail
		r.add(slices.Concat([]byte(`,"notes":`), list))
	}
	r.add([]byte("}\n"))
}
