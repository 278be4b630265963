"""The server's web page, in Chromium. $HEDDLE_SCREENSHOTS names a folder for pictures of it."""

import os
import shutil
from pathlib import Path

import pytest
from commands import wait_until
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from serving import serve

TEXT = "The library opens at nine. Please return your books before the end of the month."
SCRIPT = "<script>document.title='run'</script><img src=x onerror=document.title='run'>"


@pytest.fixture(scope="module")
def browser(server):
    # With both paths given, Selenium looks for nothing on the network.
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    assert program, "run scripts/setup checks"
    assert driver, "run scripts/setup checks"
    options = webdriver.ChromeOptions()
    options.binary_location = program
    for flag in (
        "--headless",
        "--no-sandbox",
        "--disable-gpu",
        "--disable-dev-shm-usage",
        "--disable-background-networking",
        "--disable-component-update",
        "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ):
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chromium:
        yield chromium


class Page:
    def __init__(self, browser, server, width=1100, height=620, scheme="light"):
        self.browser = browser
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 500}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        browser.get(server.url)
        wait_until(lambda: self["#formats"].text)

    def __getitem__(self, selector):
        return wait_until(lambda: self.browser.find_elements("css selector", selector))[0]

    def evaluate(self, expression):
        return self.browser.execute_script(f"return {expression}")

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def focus(self):
        return self.evaluate("document.activeElement.id")

    def wait_for_translation(self, text):
        wait_until(lambda: self["#translation"].get_property("textContent") == text)

    def drop(self, name, contents):
        script = """const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([arguments[1]], arguments[0]));
            arguments[2].dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));"""
        self.browser.execute_script(script, name, contents, self["#drop"])

    def photograph(self, name):
        if folder := os.environ.get("HEDDLE_SCREENSHOTS"):
            wait_until(lambda: self["#translation"].value_of_css_property("opacity") == "1")
            self.browser.save_screenshot(Path(folder, name))


def test_by_keyboard_alone(browser, server):
    page = Page(browser, server)
    wait_until(lambda: page.focus() == "text")
    page.press(TEXT)
    page.wait_for_translation(server.translate(TEXT))
    page.press(Keys.TAB, "R")
    page.wait_for_translation(server.translate(TEXT, target="ro"))
    page.press(Keys.TAB, Keys.ENTER)
    assert page["#copy"].text == "Copied"
    page.press(Keys.TAB, Keys.TAB)
    assert page.focus() == "choose"

    fetched = page.evaluate("performance.getEntriesByType('resource').map((each) => each.name)")
    assert fetched
    assert all(url.startswith(server.url + "/") for url in fetched)
    assert browser.get_log("browser") == []


def test_a_file_and_a_warning(browser, server, tmp_path):
    page = Page(browser, server)
    downloads = {"behavior": "allow", "downloadPath": str(tmp_path)}
    browser.execute_cdp_cmd("Browser.setDownloadBehavior", downloads)
    (tmp_path / "notice.md").write_text("# Opening hours\n")
    page["#file"].send_keys(str(tmp_path / "notice.md"))
    page["#text"].send_keys(TEXT)
    page.wait_for_translation(server.translate(TEXT))
    link = page["#files a"]
    page.photograph("serving.png")
    link.send_keys(Keys.ENTER)
    expected = f"# {server.translate('Opening hours')}\n"
    saved = tmp_path / "notice_de.md"
    wait_until(lambda: saved.exists() and saved.read_text() == expected)

    page["#text"].clear()
    page["#source"].send_keys("D")
    page["#text"].send_keys("Yes")
    wait_until(lambda: "the language is unclear" in page["#notes"].text)


def test_markup_stays_text(browser, server):
    page = Page(browser, server)
    page["#text"].send_keys(SCRIPT)
    translation = server.translate(SCRIPT)
    assert "<script>" in translation
    page.wait_for_translation(translation)
    name = "<script><img src=x onerror=document.title='run'>"
    page.drop(f"{name}.html", SCRIPT)
    assert page["#files a"].text == f"{name}_de.html"
    page.drop(f"{name}.json", SCRIPT)
    assert "line 1" in page["#files .error"].text
    assert page["#files"].text.startswith(f"{name}.json")
    assert page.evaluate("document.querySelectorAll('main script, main img').length") == 0
    assert browser.title != "run"


def test_on_a_phone_in_the_dark_with_a_key(browser, t5_library):
    with serve(t5_library, HEDDLE_API_KEY="sesame") as server:
        page = Page(browser, server, width=340, height=820, scheme="dark")
        text = f"{TEXT}\n{'https://example.org/' + 'long' * 15}"
        page["#text"].send_keys(text)
        wait_until(lambda: "API key" in page["#notes"].text)
        page["#key"].send_keys("sesame")
        page.wait_for_translation(server.translate(text, api_key="sesame"))
        page.photograph("phone.png")
        assert page.evaluate("document.documentElement.scrollWidth") == 340
        assert page["#translation"].rect["y"] > page["#text"].rect["y"]
        assert page["body"].value_of_css_property("background-color") == "rgba(18, 23, 22, 1)"
