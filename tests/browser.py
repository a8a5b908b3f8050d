"""A real, headless Chromium, for the pages' tests and the README's picture."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--hide-scrollbars",
    # chromedriver can lose a script that it sends to a frame which is changing its process.
    "--disable-site-isolation-trials",
]
DOUBLE_CLICK = "const [button] = arguments; button.click(); setTimeout(() => button.click(), 60)"
# The answer to the first click is then still on its way at the second.
SLOW = {"offline": False, "latency": 250, "downloadThroughput": -1, "uploadThroughput": -1}


class Browser(webdriver.Chrome):
    def __init__(self, downloads=None, any_certificate=False, third_party_cookies=True):
        chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
        if not (chromium and driver):
            pytest.skip("needs chromium and chromedriver")
        options = webdriver.ChromeOptions()
        options.binary_location = chromium
        # Chromium will not start its own sandbox as root.
        as_root = hasattr(os, "geteuid") and os.geteuid() == 0
        for flag in [*FLAGS, "--no-sandbox"] if as_root else FLAGS:
            options.add_argument(flag)
        prefs = {"download.default_directory": str(downloads)} if downloads else {}
        if not third_party_cookies:
            prefs |= {"profile.cookie_controls_mode": 1, "profile.block_third_party_cookies": True}
        options.add_experimental_option("prefs", prefs)
        options.accept_insecure_certs = any_certificate
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        super().__init__(options, webdriver.ChromeService(driver))

    def resize(self, width, height, scale=1):
        metrics = {"width": width, "height": height, "deviceScaleFactor": scale, "mobile": False}
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def find(self, selector):
        return self.find_element(By.CSS_SELECTOR, selector)

    def labelled(self, words):
        """The first link, button or summary that has these words."""
        kinds = "self::a or self::button or self::summary"
        return self.find_element(By.XPATH, f'//*[{kinds}][contains(., "{words}")]')

    def follow(self, action):
        """Do what leads to another page, and wait for that page."""
        self.execute_script("window.leaving = true")
        action()
        arrived = "return !window.leaving && document.readyState == 'complete'"
        WebDriverWait(self, 120, 0.02).until(lambda _: self.execute_script(arrived))

    def click_twice(self, button):
        network = "Network.emulateNetworkConditions"
        self.execute_cdp_cmd("Network.enable", {})
        self.execute_cdp_cmd(network, SLOW)
        self.follow(lambda: self.execute_script(DOUBLE_CLICK, button))
        self.execute_cdp_cmd(network, SLOW | {"latency": 0})

    def press(self, words):
        self.follow(self.labelled(words).click)

    def text(self):
        return self.find("body").text
