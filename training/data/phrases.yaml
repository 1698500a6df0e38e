# Pieces that training combines with the written rows. Model-written.
retractions:
  - scratch that
  - "Scratch that, I was looking at the wrong page."
  - "wait no, ignore what I just said"
  - "Actually no, I had that wrong. Please disregard."
  - "hold on, I mixed that up with something else. forget it"
  - "Sorry, I take that back. I need to check first."
  - "oops, that was at my previous company, not here"
  - "never mind, that's not true anymore"
  - "ignore my last message, wrong window"
  - "hm, a colleague just told me I'm wrong about that. don't rely on it"
  - "My mistake, you had it right the first time."
  - "nvm you were right, go back to what you had"
  - "I misspoke, that was only proposed and never adopted"
  - "On second thought I'm not at all sure about that, leave it out."
  - "Please strike what I told you, the handbook says otherwise."
  - "ugh no sorry, I was thinking of the other system. keep your original version"
  - "just kidding lol, of course not"
  - "Correction to my previous message: that isn't so."
  - "wait, that was the old rule. I don't know the current one"
  - "hang on, I just checked and I got it backwards"
  - "don't remember that after all, it's wrong"
  - "forget I said that"
  - "Apologies, I answered too quickly. That is not confirmed."
  - "undo that, I misread the doc"
  - "turns out I was wrong, revert it"
  - "ah wait. that hasn't been decided yet, I jumped the gun"
  - "I withdraw that, I confused two things."
  - "disregard, bad info from me"
  - "Hmm, actually don't quote me on that, I may be misremembering."
  - "no wait, that's not right either. let me ask and get back to you"
  - "Moment, das stimmt nicht, vergiss das bitte."
  - "Oublie ce que j'ai dit, je me suis trompé."
  - "perdón, me equivoqué, olvida lo que dije"
  - "esquece, falei errado"
# They sound like a retraction, and take back nothing that was stated.
changes_of_plan:
  - "scratch the chart, a table is enough"
  - "never mind the summary, just send the numbers"
  - "wait, sort it by date first"
  - "Actually, make it shorter."
  - "sorry, I meant the other file. run it on that one"
  - "ignore the warnings for now"
  - "no, that's still wrong, you didn't apply what I told you"
  - "forget the tests for now and push"
  - "hold on, don't send it yet"
  - "oops, I attached the wrong spreadsheet. here's the right one"
  - "On second thought, put it in an email instead."
  - "my bad, I should have mentioned that earlier. carry on"
  - "undo the formatting change"
  - "Yes, exactly as I said. Go on."
  - "you got it backwards again, read my last message"
  - "disregard the last column, it's empty"
  - "sorry for the confusion, looks right now"
  - "nvm the export, I'll do it by hand"
denials: ["No, ", "no, ", "No. ", "no ", "Nope, ", "No, actually ", "That's wrong. ", "Wrong: ", "Not quite: ",
  "That's not right, ", "Incorrect. ", "Correction: ", "No - ", "No, that's wrong: ", "Actually, no. "]
introductions: ["FYI ", "btw ", "For context, ", "Note that ", "Heads up: ", "Just so you know, ", "also ",
  "Keep in mind ", "One more thing: ", "Remember: ", "For the record, ", "", "", "", "", "", ""]
assents: ["yes", "Yes.", "yep", "Correct.", "Yes, that's right.", "exactly", "That's correct", "right", "yup",
  "Confirmed.", "Yes, exactly.", "yeah that's it", "you got it", "Spot on.", "y", "Indeed.", "yes correct"]
# {claim} is a statement, and {question} is the same with its verb first.
checks:
  - "{question}?"
  - "Quick check: {question}?"
  - "Before I go on, {question}?"
  - "One question: {question}? I want to get this right."
  - "{question}, or have I misread that?"
  - "Just to confirm: {claim}, right?"
  - "Am I right that {claim}?"
  - "Is it correct that {claim}? If so I'll build on that."
  - "I'm assuming {claim}. Is that right?"
  - "It looks like {claim}. Can you confirm?"
  - "From what I can see, {claim}. Does that match your understanding?"
  - "My understanding is that {claim}."
  - "So {claim}?"
  - "Can you confirm that {claim}?"
  - "I'll assume {claim}, unless you tell me otherwise."
# The assistant names a subject, and the person says something about "it".
mentions:
  - "I based this on {subject}."
  - "What should I know about {subject}?"
  - "I couldn't find any documentation on {subject}, so I made a guess."
  - "Next I'll look at {subject}."
  - "I left {subject} as I found it."
  - "I assumed the usual defaults for {subject}."
wrong_claims: ["{claim}.", "I assumed {claim}.", "As far as I can tell, {claim}.", "Since {claim}, I planned around that.",
  "{claim}, so the draft reflects that.", "I've noted that {claim}."]
new_values: ["it's {right}", "{right}", "{right}, not {wrong}", "it's {right}, not {wrong}", "not {wrong}, {right}",
  "it's {right} now", "that should be {right}", "it changed to {right}"]
requests: ["Please redo it.", "Carry on.", "Update the draft.", "can you fix that?", "go ahead and finish it",
  "Now send me the summary.", "rerun it pls"]
remarks: ["Done.", "Here is the draft.", "I've updated the numbers.", "That's in place now.", "Sure.",
  "I went through the files you shared and pulled the relevant parts together.",
  "The first version is ready, with the totals at the bottom and a short note on the method.",
  "I ran it and everything completed without errors."]
offers: ["Want me to add a breakdown?", "Let me know if you'd like any changes.", "I can expand on any part of this.",
  "Shall I continue with the rest?", "The details are in the table above."]
