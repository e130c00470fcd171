package server

import (
	"bytes"
	"context"
	"errors"
	"math"
	"net/http"
	"time"

	"github.com/mixden/mixden/table"
)

// A tableText is a body that is the text of a table, and has no options. The server reads it as the command reads a
// file.
type tableText struct{ text []byte }

// A textRequest is one that embeds a tableText.
type textRequest interface{ setText(body []byte) }

func (r *tableText) setText(body []byte) { r.text = body }

// readingCopies is the most memory for each byte of the text, which a table of one-digit cells comes near.
const readingCopies = 12

// measure returns the most rows that the text can have, and the cost of reading them.
func (r *tableText) measure(c *call) (rows float64, work cost, err error) {
	if !isText(r.text) {
		// A small packed file can hold a table of any size.
		return 0, work, refuse(http.StatusUnsupportedMediaType,
			"the body is not text; send CSV, TSV or JSON Lines, uncompressed")
	}
	lines := bytes.Count(r.text, []byte("\n")) + bytes.Count(r.text, []byte("\r")) + 1
	size := float64(len(r.text))
	return float64(min(lines, c.opts.MaxRows)), cost{work: size / 8, memory: readingCopies * size}, nil
}

type readRequest struct{ tableText }

func (r *readRequest) answer(ctx context.Context, c *call) error {
	rows, work, err := r.measure(c)
	if err != nil {
		return err
	}
	shape := c.newResult(rows, fieldNames(c.fields()))
	shape.columns = 0 // the rows are bounded as a request's are
	shape.valueBytes += float64(len(r.text)) / rows
	if c.series != nil {
		work.memory += stepBytes * float64(stepsFor(int(rows)))
	}
	if err := c.admit(ctx, shape, work); err != nil {
		return err
	}
	data, err := r.read(ctx, c)
	if err != nil {
		return err
	}
	if c.series != nil {
		data, _, err = c.series.model.WithMaxSteps(stepsFor(data.Len())).Long(data)
		if err != nil {
			return err
		}
	}
	if data.Len() > c.opts.MaxRows {
		return tooManyRows("the table", c.opts.MaxRows)
	}
	data, err = selectFields(data, c.fields())
	if err != nil {
		return err
	}
	return c.reply.addTable(ctx, data)
}

// read stops soon after the limit on rows.
func (r *tableText) read(ctx context.Context, c *call) (*table.Table, error) {
	options := c.model.ReadOptions()
	options.Name = "text"
	options.Format = "csv"
	if bytes.HasPrefix(bytes.TrimLeft(r.text, "\ufeff[ \t\r\n"), []byte("{")) {
		options.Format = "jsonl"
	}
	var chunks []*table.Table
	rows := 0
	for chunk, err := range options.ReadChunks(bytes.NewReader(r.text)) {
		if err := errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		rows += chunk.Len()
		if rows > c.opts.MaxRows {
			return nil, tooManyRows("the table", c.opts.MaxRows)
		}
		chunks = append(chunks, chunk)
		c.notes = append(c.notes, chunk.Source().Notes...)
	}
	return table.Concat(chunks...)
}

// isText reports whether a body starts as UTF-16 does, or else with no control characters.
func isText(body []byte) bool {
	if bytes.HasPrefix(body, []byte{0xff, 0xfe}) || bytes.HasPrefix(body, []byte{0xfe, 0xff}) {
		return true
	}
	isControl := func(r rune) bool { return r < ' ' && r != '\t' && r != '\n' && r != '\r' }
	return !bytes.ContainsFunc(body[:min(len(body), 512)], isControl)
}

// selectFields returns the columns that a model reads, under the model's names and in its kinds.
func selectFields(data *table.Table, fields []field) (*table.Table, error) {
	var columns []*table.Column
	for _, f := range fields {
		column, err := data.Column(f.Name)
		if f.optional && errors.Is(err, table.ErrNoColumn) {
			continue
		}
		if err != nil {
			return nil, err
		}
		column, err = column.As(f.Spec)
		if err != nil {
			return nil, err
		}
		columns = append(columns, plain(f.Name, column))
	}
	return table.New(columns...)
}

// plain returns a column's values under a name. A time keeps the offset that it stated, which a forecaster heeds.
func plain(name string, column *table.Column) *table.Column {
	if column.Kind() == table.Number {
		return table.Numbers(name, column.Floats())
	}
	texts := make([]string, column.Len())
	for row := range texts {
		texts[row] = column.Text(row)
	}
	for row, offset := range column.Offsets() {
		if instant, err := time.Parse(time.RFC3339Nano, texts[row]); err == nil && !math.IsNaN(offset) {
			texts[row] = instant.In(time.FixedZone("", int(offset))).Format(time.RFC3339Nano)
		}
	}
	return table.Categories(name, texts)
}
