"""What the page tests share."""


def titles(page):
    return page.locator(".title")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)
