"""The dashboard in headless Chromium."""

import os
import shutil

from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from harness.daemon import PATIENCE_SECONDS

FLAGS = (
    "--headless",
    "--window-size=1440,1000",
    "--disable-gpu",
    "--disable-quic",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)


def start_browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    # Chromium's sandbox refuses root.
    for flag in (*FLAGS, *["--no-sandbox"] * (os.geteuid() == 0)):
        options.add_argument(flag)
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


class Page:
    def __init__(self, browser, daemon):
        self.browser, self.daemon = browser, daemon
        browser.get(daemon.address)

    def until(self, condition, what=""):
        wait = WebDriverWait(self.browser, PATIENCE_SECONDS, 0.05, [StaleElementReferenceException])
        return wait.until(lambda _: condition(), what)

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((element) => element.innerText)"
        return self.browser.execute_script(script, selector)

    def find(self, selector, text=""):
        """Waits for an element that shows `text` and can be used."""

        def found():
            pairs = zip(self.all(selector), self.texts(selector), strict=False)
            return next((element for element, shown in pairs if text in shown and element.is_enabled()), None)

        return self.until(found, f"no {selector} with {text!r}")

    def click(self, selector, text=""):
        self.until(lambda: self.find(selector, text).click() is None)

    def sign_in(self, token=None):
        field = self.find("#token")
        field.clear()
        field.send_keys(token or self.daemon.token)
        self.click("button", "Sign in")

    def go(self, *parts):
        self.find(".top")
        self.browser.get(f"{self.daemon.address}/#/{'/'.join(parts)}")
