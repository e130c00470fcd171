package cli

import (
	"context"
	"iter"

	"github.com/spf13/cobra"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/portfolio"
	"github.com/mixden/mixden/table"
)

// totalling holds the flags of predict --over total.
type totalling struct {
	portfolio.Options
	over string
}

func (t *totalling) declare(cmd *cobra.Command) {
	declare(cmd, "Totals", []option{
		choice("over", &t.over, "answer the questions for this `SUMMARY` of the rows", "total"),
		{"by", list(&t.By, word), "give a total for each group of rows that agree in these `COLUMNS`", columns},
		{"draws", to(&t.Draws, count), "shape each total with `N` draws (default 10000, or 2000 with --by)", nil},
		seedOption(&t.Seed),
	})
}

func (p *predict) checkTotals(cmd *cobra.Command) error {
	if p.totals.over == "" {
		for _, name := range []string{"by", "draws", "seed"} {
			if cmd.Flags().Changed(name) {
				return wrongf("--%s needs --over total", name)
			}
		}
		return nil
	}
	if p.mixture || p.conformal != "" {
		return wrongf("--over can't go with --mixture or --conformal")
	}
	if err := p.totals.Validate(); err != nil {
		return wrong(err)
	}
	return wrong(portfolio.Check(p.query))
}

func (p *predict) writeTotals(ctx context.Context, model *mixden.Model, path string) error {
	return p.out.writeStream(ctx, func(ctx context.Context) iter.Seq2[*table.Table, error] {
		return func(yield func(*table.Table, error) bool) { yield(p.answerTotals(ctx, model, path)) }
	})
}

func (p *predict) answerTotals(ctx context.Context, model *mixden.Model, path string) (*table.Table, error) {
	p.totals.Threads = p.query.Threads
	book, err := portfolio.New(model, p.totals.Options)
	if err != nil {
		return nil, err
	}
	in := p.in.like(model)
	in.Verbatim = p.totals.By
	if err := addChunks(ctx, book, in.chunks(ctx, path)); err != nil {
		return nil, err
	}
	notes(book.Notes())
	return book.Answer(ctx, p.query)
}

// A chunkAdder learns something of a table, a chunk at a time.
type chunkAdder interface {
	Add(context.Context, *table.Table) error
}

func addChunks(ctx context.Context, sum chunkAdder, chunks mixden.Stream) error {
	for chunk, err := range chunks {
		if err != nil {
			return err
		}
		if err := sum.Add(ctx, chunk); err != nil {
			return err
		}
	}
	return nil
}
