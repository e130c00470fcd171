package cli

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mixden/mixden/internal/lists"
	"github.com/mixden/mixden/table"
)

// words completes the last item of a list with one of the choices.
func words(choices ...string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) (offers []string, _ cobra.ShellCompDirective) {
		earlier := typed[:strings.LastIndex(typed, ",")+1]
		for _, choice := range choices {
			if offer := earlier + choice; strings.HasPrefix(offer, typed) && printable(offer) == offer {
				offers = append(offers, offer)
			}
		}
		return offers, cobra.ShellCompDirectiveNoFileComp
	}
}

// files leaves completion to the shell.
func files(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveDefault
}

// columns completes the name of a column of the last argument, if that is quick to read.
func columns(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	const largest = 32 << 20
	var names []string
	if len(args) > 0 {
		path := args[len(args)-1]
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() <= largest {
			if data, err := table.ReadFile(path); err == nil {
				names = lists.Map(data.Columns(), (*table.Column).Name)
			}
		}
	}
	return words(names...)(cmd, args, typed)
}
