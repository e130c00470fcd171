package server

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"iter"

	"github.com/mixden/mixden/table"
)

// maxReplyBytes holds whatever the number of values, since names and kept text take room too.
const maxReplyBytes = 64 << 20

// A reply gathers rows as JSON Lines. It is held whole, so that a late error still gets its status.
type reply struct{ text []byte }

const replyStart = `{"rows":[`

func (r *reply) Write(lines []byte) (int, error) {
	if r.text == nil {
		r.text = append(make([]byte, 0, 512), replyStart...)
	}
	if len(r.text)+len(lines) > maxReplyBytes {
		return 0, excessive("the answer is over the limit of %d bytes; ask for less at a time", maxReplyBytes)
	}
	r.text = append(r.text, lines...)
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

func (r *reply) addMixtures(parts iter.Seq2[[]json.RawMessage, error]) error {
	for lines, err := range parts {
		for i := 0; err == nil && i < len(lines); i++ {
			_, err = r.Write(append(lines[i], '\n'))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// finish turns the lines into one JSON object.
func (r *reply) finish(notes []string) []byte {
	_, _ = r.Write(nil) // starts a reply that has no rows
	text := bytes.TrimSuffix(r.text, []byte("\n"))
	for i, c := range text {
		if c == '\n' {
			text[i] = ','
		}
	}
	if text = append(text, ']'); len(notes) > 0 {
		list, _ := json.Marshal(notes) // strings can't fail
		text = append(append(text, `,"notes":`...), list...)
	}
	return append(text, "}\n"...)
}
