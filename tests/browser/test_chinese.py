from playwright.sync_api import expect

from tests.browser.driver import press, settle


def test_a_chinese_browser_gets_chinese_and_the_switch_keeps_its_cohort(visitor):
    page = visitor(locale="zh-CN")
    expect(page.get_by_role("heading", name="从一个队列开始")).to_be_visible()
    button = page.locator('[data-testid="stFileUploaderDropzone"] button p').first
    assert button.evaluate("words => getComputedStyle(words, '::after').content") == '"上传"'
    expect(page.locator("html")).to_have_attribute("lang", "zh-CN")
    press(page, "sample-pima")
    page.get_by_role("button", name="训练模型以预测“糖尿病”").wait_for()
    settle(page)
    page.get_by_role("radio", name="English").click()
    page.get_by_role("button", name="Train to predict 糖尿病").wait_for()
    expect(page.locator("html")).to_have_attribute("lang", "en")
    settle(page)
