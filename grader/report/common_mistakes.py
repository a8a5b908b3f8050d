"""The mistakes that any quest can meet, each with its title and hint. A quest adds its own."""

from dojo.grader.language import N_

COMMON_MISTAKES: dict[str, tuple[str, str]] = {
    "missing-file": (
        N_("A file is missing"),
        N_("Keep the file's name as it was. `dojo download` brings back a missing file."),
    ),
    "file-too-large": (
        N_("The file is too large"),
        N_("Check that this is your Python file, with no data pasted into it."),
    ),
    "not-python": (
        N_("The file is not Python code"),
        N_("Copy only the code into the file with a code editor, and save it as plain text."),
    ),
    "encoding": (
        N_("The file is not saved as UTF-8"),
        N_(
            "In Notepad: File, Save As, Encoding: UTF-8. In VS Code: click the "
            "encoding in the bottom bar, then Save with Encoding, UTF-8."
        ),
    ),
    "markdown-fence": (
        N_("Markdown fences pasted in"),
        N_("Delete the lines that start with three backticks, and any chat text around the code."),
    ),
    "pasted-prompt": (
        N_("A console prompt pasted in"),
        N_("Keep only the code: delete each >>> and ... and any line that starts with ! or %."),
    ),
    "typography": (
        N_("A look-alike character"),
        N_(
            "Word processors, web pages and Thai or Chinese keyboards produce "
            "characters that only look like Python's. Retype it with an English "
            "keyboard."
        ),
    ),
    "indentation": (
        N_("Uneven indentation"),
        N_("Indent each block by four spaces more than the line that opens it, and use no tabs."),
    ),
    "syntax-error": (
        N_("A syntax error"),
        N_("Look at that line and the one above it for a missing colon, bracket, comma or quote."),
    ),
    "missing-package": (
        N_("An import that is not available"),
        N_(
            "Graded code has the standard library, the quest's packages, and the .py "
            "files that it imports from this folder. Put your file there, under a "
            "name that Python and those packages do not use, or remove the import."
        ),
    ),
    "file-not-handed-in": (
        N_("A file that is not handed in"),
        N_(
            "Only your Python code is handed in, so .env and your other files are not "
            "there when it is graded. The checks need no key. Move the lines that "
            'need the file under: if __name__ == "__main__":'
        ),
    ),
    "crash-on-load": (
        N_("A crash while the file loads"),
        N_(
            "Lines outside a function run when the file is loaded. Put your own "
            'experiments under: if __name__ == "__main__":'
        ),
    ),
    "missing-name": (
        N_("Something that the quest asks for is missing"),
        N_(
            "The checks look it up by its exact name, at the top level of the file. "
            "The lesson shows its first line."
        ),
    ),
    "wrong-kind": (
        N_("Not a plain function"),
        N_(
            "Define it with def at the left edge of the file, with the parameters "
            "that the lesson gives, and do not reuse its name for anything else."
        ),
    ),
    "async-function": (
        N_("An async function"),
        N_("Remove `async` before `def`, and each `await`: this quest calls an ordinary function."),
    ),
    "generator-function": (
        N_("yield instead of return"),
        N_("A function with `yield` in it does not run when it is called. Use `return`."),
    ),
    "returns-nothing": (
        N_("Nothing is returned"),
        N_(
            "`print` only shows a value. Hand it back with `return`, on every path "
            "through the function."
        ),
    ),
    "not-started": (
        N_("Not written yet"),
        N_("Replace the line that raises NotImplementedError with your own code."),
    ),
    "unknown-name": (
        N_("A name that does not exist"),
        N_(
            "Check its spelling and capitals, and that it gets a value in this "
            "function. Text needs quotes around it."
        ),
    ),
    "missing-import": (
        N_("A module is used but not imported"),
        N_("Put `import` and the module's name at the top of the file."),
    ),
    "variable-not-set": (
        N_("A variable is read before it has a value"),
        N_(
            "Give it a value earlier in the same function: before the loop, `if` or "
            "`try` that may not reach the line that sets it."
        ),
    ),
    "dict-read-with-dot": (
        N_("A dict is read with a dot"),
        N_('That value is a dict. Read it with brackets: value["key"], not value.key.'),
    ),
    "value-is-none": (
        N_("A value is None"),
        N_(
            "Find what on that line is None, and test for it first. A function with "
            "no `return` gives None, and so does a field that is left out."
        ),
    ),
    "call-does-not-fit": (
        N_("A call does not fit its function"),
        N_("Compare the arguments with the function's parameters, as the lesson gives them."),
    ),
    "text-plus-value": (
        N_("Text is added to something that is not text"),
        N_(
            "+ joins only two texts. Turn the other value into text with str(), or use an f-string."
        ),
    ),
    "wrong-unpacking": (
        N_("The names on the left do not match the values"),
        N_(
            "`a, b = ...` needs exactly two values. split() may give more or fewer, "
            "and a loop over a dict gives pairs only with .items()."
        ),
    ),
    "missing-key": (
        N_("A key is not in the dict"),
        N_(
            "Check the key's spelling, and that it is put in the dict before this "
            "line runs. If it may be absent, test it with `in`."
        ),
    ),
    "hidden-error": (
        N_("Your `except` hides a bug"),
        N_(
            "The check did not cause this error. Fix the line that raised it, and "
            "keep inside `try` only the lines that may fail."
        ),
    ),
    "asks-for-input": (
        N_("Waiting for the keyboard"),
        N_("Nobody types while the checks run. Use the function's parameters instead of input()."),
    ),
    "exits": (
        N_("The program exits"),
        N_("Use `return` to leave a function. exit() and sys.exit() end the whole program."),
    ),
    "endless-recursion": (
        N_("Recursion that never ends"),
        N_("A function that calls itself needs a case in which it returns without doing so."),
    ),
    "endless-loop": (
        N_("A loop that never ends"),
        N_(
            "Check that something in the loop changes its condition, or reaches a "
            "break or a return."
        ),
    ),
    "waits": (
        N_("Waiting too long"),
        N_("Remove time.sleep() and anything else that waits: the checks answer at once."),
    ),
    "greedy": (
        N_("Too much memory, output or disk"),
        N_("Look for a loop that keeps adding, printing or writing and never stops."),
    ),
    "not-allowed": (
        N_("Something that graded code may not do"),
        N_(
            "While it is graded, your code has no network, cannot start programs, and "
            "can use only the files in its own folder."
        ),
    ),
    "bad-request": (
        N_("A request that the API refuses"),
        N_(
            "Call client.chat.completions.create(model=..., messages=[...]), where "
            'each message is a dict such as {"role": "user", "content": "some text"}.'
        ),
    ),
    "reply-read-as-dict": (
        N_("The model's reply is read like a dict"),
        N_(
            "The reply and its parts are objects. Read them with dots: "
            'message.tool_calls, not message["tool_calls"] or '
            'message.get("tool_calls").'
        ),
    ),
    "no-such-field": (
        N_("That part of the reply has no such field"),
        N_(
            "The response has choices and usage. A choice has message and "
            "finish_reason. A message has content and tool_calls. A call has id, "
            "function.name and function.arguments."
        ),
    ),
    "arguments-not-parsed": (
        N_("A call's arguments are still text"),
        N_(
            "The model writes its arguments as JSON text. Turn them into a dict with "
            "json.loads() before you use ** on them."
        ),
    ),
    "arguments-not-text": (
        N_("The registry does not get the arguments as text"),
        N_(
            "registry.call() reads the JSON itself. Give it call.function.name and "
            "call.function.arguments as they came, without json.loads()."
        ),
    ),
    "content-not-text": (
        N_("A message's content is not text"),
        N_(
            'The "content" of a message must be a str. Turn other values into text '
            "with json.dumps()."
        ),
    ),
    "missing-assistant-message": (
        N_("The model's request is missing from the history"),
        N_(
            "Append the model's own message, with its tool_calls, before the results "
            "that answer it."
        ),
    ),
    "missing-call-id": (
        N_("A result does not say which call it answers"),
        N_('A result is {"role": "tool", "tool_call_id": call.id, "content": text}.'),
    ),
    "unanswered-call": (
        N_("A tool call is left without a result"),
        N_(
            "One reply can hold several calls. Append one result for each of "
            "message.tool_calls, right after that message, even when the tool fails."
        ),
    ),
    "reasoning-dropped": (
        N_("The model's reasoning is missing from the history"),
        N_(
            "Send the model's message back whole, as it came. A new message that is "
            "built from its text and its calls loses the other fields."
        ),
    ),
}
