package crowd_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rrwd/rrwd/crowd"
)

func TestTerms(t *testing.T) {
	tokeniser := crowd.NewTokeniser("english, Spam", "")
	for text, want := range map[string]string{
		"The River's rising, isn’t it? SPAM":                    "river rising",
		"#Flood #FLOOD ＃ＦＬＯＯＤ (#flood)":                         "#flood #flood #flood #flood",
		"#caf\u00e9 #cafe\u0301 Straße STRASSE":                 "#café #café strasse strasse",
		"#बाढ़ #น้ำท่วม बारिश":                                  "#बाढ़ #น้ําท่วม बारिश",
		"#flood#dam @Ana_B: c# #1 ana@example.org":              "#flood #dam @ana_b ana example.org",
		"look:https://example.org/a#b www.example.org node.js":  "look node.js",
		"東京地震 洪水":                                               "東京 京地 地震 洪水",
		"bad\xffbytes nul\x00byte " + strings.Repeat("ab", 100): "bad bytes nul byte",
		"@Jo-Ann.B. @42, @ana...rye @bo--jam #dam-burst @. @_":  "@jo-ann.b @42 @ana rye @bo jam #dam burst",
		"":                     "",
		"the and of":           "",
		"😀 👍🏽 ... ___":         "",
		"https://example.org/": "",
	} {
		assert.Equal(t, want, strings.Join(tokeniser.Terms(text), " "), "%q", text)
	}
}

func TestStopWordsAreAChoice(t *testing.T) {
	assert.Equal(t, []string{"the", "hund"}, crowd.NewTokeniser("der die das", "").Terms("the der Hund"))
	assert.Equal(t, []string{"who"}, crowd.NewTokeniser("english", "WHO").Terms("the WHO"))
}

func TestHashtags(t *testing.T) {
	assert.Equal(t, []string{"#dam", "#flood"}, crowd.Hashtags(crowd.Tokeniser{}.Terms("#flood at the #Dam #FLOOD @ana")))
}
