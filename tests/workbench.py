"""A student at the workbench in a real browser, for the tests and the README's picture."""

from classes import wait_until
from selenium.webdriver import ActionChains, Keys

# As a paste does it: one edit, and no keys.
PASTE = """
const code = document.querySelector("#code");
code.focus();
code.dispatchEvent(new InputEvent("beforeinput", { inputType: "insertFromPaste" }));
code.value = arguments[0];
code.dispatchEvent(new InputEvent("input"));
"""
SHOWN = """
const found = document.querySelector(arguments[0]);
return found?.checkVisibility() ? found.innerText : "";
"""
IGNORES_FEEDBACK = '''\
def agent_loop(generator, reviewer, max_iterations=5):
    """Improve a draft until it is approved."""
    history, draft, feedback = [], None, "initial"
    for number in range(1, max_iterations + 1):
        draft = generator("initial")
        review = reviewer(draft)
        history.append({"iteration": number, "draft": draft, **review})
        if review["approved"]:
            break  # good enough
    return {"result": draft, "iterations": len(history), "history": history}
'''


class Bench:
    def __init__(self, browser, url):
        self.browser, self.url, self.find = browser, url, browser.find

    def sign_in(self, code):
        self.browser.get(f"{self.url}/sign-in")
        self.browser.follow(lambda: self.find("#code").send_keys(code, Keys.ENTER))

    def open(self, quest):
        self.browser.get(f"{self.url}/quests/{quest}")
        wait_until(lambda: self.find("#saving").text, "the editor")

    @property
    def code(self):
        return self.find("#code").get_property("value")

    def paste(self, text):
        self.browser.execute_script(PASTE, text)

    def type(self, *keys, holding=None):
        keys = [key.replace("\n", Keys.ENTER) for key in keys]
        chain = ActionChains(self.browser, duration=0)
        if holding:
            chain.key_down(holding).send_keys(*keys).key_up(holding).perform()
        else:
            chain.send_keys(*keys).perform()

    def click(self, selector):
        self.find(selector).click()

    def menu(self, selector):
        self.click("#menu summary")
        self.click(selector)

    def says(self, selector, words):
        wait_until(lambda: words in self.browser.execute_script(SHOWN, selector), repr(words), 60)

    def saved(self):
        self.says("#saving", "Saved")
