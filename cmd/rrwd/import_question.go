package main

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/pflag"

	"github.com/rrwd/rrwd/cmd/rrwd/internal/graphfile"
)

// explainQuestion adds the file's first rows to an error that asks, and the commands that answer it.
func explainQuestion(err error, flags *pflag.FlagSet) error {
	q, asks := errors.AsType[*graphfile.Question](err)
	if !asks {
		return err
	}
	var text strings.Builder
	if len(q.Rows) > 0 {
		text.WriteString("\n\nIts first rows, as they were split:")
	}
	for _, row := range q.Rows {
		text.WriteString("\n  " + describeCells(row))
	}
	for _, answer := range q.Answers {
		text.WriteString("\n\nTo read " + answer.Kind + " such as\n  " + strings.Join(answer.First, "\n  "))
		if unused := answer.Unused; len(unused) > 0 {
			text.WriteString("\n  (columns not read: " + describeCells(unused) + ")")
		}
		text.WriteString("\n" + commandFor(answer, flags, os.Args[1:]))
	}
	if strings.Contains(text.String(), dsnFromEnvironment) {
		text.WriteString("\n\nYour DSN may hold a password, so put it in RRWD_DSN first.")
	}
	return fmt.Errorf("%w%s", err, text.String())
}

func describeCells(cells []string) string {
	const most = 24
	if len(cells) > most {
		return fmt.Sprintf("%.30q and %d more", cells[:most], len(cells)-most)
	}
	return fmt.Sprintf("%.30q", cells)
}

// dsnFromEnvironment makes the shell refuse the command, which would otherwise load the private server.
const dsnFromEnvironment = `"${RRWD_DSN:?}"`

// mayHoldPassword errs on the safe side. A % could spell any name in a URL's query.
var mayHoldPassword = regexp.MustCompile(`(?is)password|%|://.*:.*@`)

// commandFor spells the command line args again, with the flags for the file that an answer needs.
func commandFor(answer graphfile.Answer, flags *pflag.FlagSet, args []string) string {
	fileFlags, typed := pflag.NewFlagSet("", pflag.ContinueOnError), pflag.NewFlagSet("", pflag.ContinueOnError)
	var options graphfile.Options
	fileFlags.SortFlags = false
	addFileFlags(fileFlags, &options)
	options = answer.Options

	var words []string
	add := func(flag *pflag.Flag, value string) {
		switch name := "--" + flag.Name; {
		case flag.Name == "dsn" && mayHoldPassword.MatchString(value):
			words = append(words, name, dsnFromEnvironment)
		case flag.NoOptDefVal == "":
			words = append(words, name, shellWord(value))
		case value == flag.NoOptDefVal:
			words = append(words, name)
		default:
			words = append(words, name+"="+shellWord(value))
		}
	}
	if answer.Kind != edgesKind || flags.Changed("as") {
		words = append(words, "--as", answer.Kind)
	}
	typed.AddFlagSet(flags)
	_ = typed.ParseAll(args, func(flag *pflag.Flag, value string) error { // These have been parsed once already.
		if flag.Name != "as" && fileFlags.Lookup(flag.Name) == nil && len(kindsWithFlag(flag.Name, answer.Kind)) == 0 {
			add(flag, value)
		}
		return nil
	})
	fileFlags.VisitAll(func(flag *pflag.Flag) {
		if list, repeats := flag.Value.(pflag.SliceValue); repeats {
			for _, value := range list.GetSlice() {
				add(flag, value)
			}
		} else if value := flag.Value.String(); value != flag.DefValue {
			add(flag, value)
		}
	})
	for _, path := range typed.Args()[1:] {
		if path != "-" && strings.HasPrefix(path, "-") {
			path = "./" + path
		}
		words = append(words, shellWord(path))
	}
	return strings.Join(slices.Insert(words, 0, "rrwd import"), " ")
}

// shellWord quotes text for a shell, on one line and without control characters.
func shellWord(text string) string {
	if printable(text) == text {
		return shellescape.Quote(text)
	}
	var escaped strings.Builder
	for _, c := range []byte(text) {
		if c < ' ' || c > '~' || c == '\'' || c == '\\' {
			fmt.Fprintf(&escaped, `\%03o`, c)
		} else {
			escaped.WriteByte(c)
		}
	}
	return "$'" + escaped.String() + "'"
}
