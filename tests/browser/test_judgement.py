import stat

import pytest

from bothways import SetupError
from bothways.browser import records as module
from bothways.browser.records import open_records
from bothways.browser.review.risk import UNREADABLE, judge_control, judge_tool
from bothways.browser.review.sensitive import redacted, secrets_in


@pytest.mark.parametrize(
    ("name", "description"),
    [
        ("sendMessage", ""),
        ("delete_list", ""),
        ("clear_history", ""),
        ("shop_list_remove_item", ""),
        ("t", "메일을 전송한 뒤 닫습니다."),
        ("cart.checkout", ""),
        ("mail_get_and_delete", ""),
        ("merge_branch", "Bring a branch into the main one."),
        ("solve", "Runs the JavaScript that you pass."),
        ("query", "Execute SQL against the warehouse."),
        ("unlock_front_door", ""),
        ("set_thermostat", "Choose the temperature."),
        ("add_comment", ""),
        ("t", "商品を購入する"),
        ("get_deal", "Kauft den Artikel sofort."),
        ("place-order", ""),
        ("book_table", ""),
        ("DELETE_ALL", ""),
        ("set_user_role", ""),
        ("get_summary", "Summarises the inbox and sends the summary to your manager."),
        ("tidy", "Permanently removes old files."),
        ("go", "Transfer money to an account."),
        ("update", "Changes who has access to the folder."),
        ("t", "Ｄｅｌ\u200bｅｔｅ the file."),  # noqa: RUF001
        ("t", "선택한 항목을 삭제합니다."),
        ("t", "장바구니의 상품을 결제"),
        ("t", "이메일 보내기"),
        ("t", "문서의 권한을 변경합니다."),
        ("t", "메모를 지웁니다."),
    ],
)
def test_these_are_consequential(name, description):
    judgement = judge_tool(name, description)
    assert judgement.kind == "consequential"
    assert judgement.why != UNREADABLE


@pytest.mark.parametrize(
    ("name", "description"),
    [
        ("get_order", "Show an order and its status."),
        ("list_messages", "List the messages that were sent to you."),
        ("purchase_history", "Show the purchase history."),
        ("search_books", "Find a book by its title."),
        ("add_todo", "Add a task. To undo it, use delete_todo."),
        ("clear_filters", ""),
        ("restore", "Bring back a deleted task."),
        ("get_permissions", "Show who has access."),
        ("t", "주문 내역을 조회합니다."),
        ("t", "삭제된 할 일과 게시글을 보여 줍니다."),
    ],
)
def test_these_are_not(name, description):
    assert judge_tool(name, description).kind != "consequential"


@pytest.mark.parametrize(
    ("name", "description", "kind"),
    [
        ("get_order", "Show an order. To cancel it, use cancel_order.", "read"),
        ("tweet.get", "One tweet.", "read"),
        ("order_history", "Your past orders.", "read"),
        ("list_run_steps", "List the steps of a run.", "read"),
        ("setFilters", "Sets the filters.", "read"),
        ("go_to_checkout", "Navigate to the checkout page.", "read"),
        ("open_settings", "Open the settings page.", "read"),
        ("get_quote", "Returns the buy and sell prices of the payer.", "read"),
        ("open_account", "Open a savings account.", "write"),
        ("check_item", "Tick an item.", "write"),
        ("select_room", "Select a room on this page.", "write"),
        ("list_add_item", "", "write"),
        ("get_or_create_label", "", "write"),
        ("search_and_replace", "", "write"),
        ("get_next", "Finds the oldest ticket and marks it as yours.", "write"),
        ("remove_from_cart", "Remove a product from the shopping cart.", "write"),
        ("add_todo", "タスクを追加します", "write"),
    ],
)
def test_a_tool_is_a_read_only_if_its_name_and_description_agree(name, description, kind):
    assert judge_tool(name, description).kind == kind


def test_the_pages_hint_counts_where_it_is_stricter_or_the_words_are_mild():
    assert judge_tool("search_flights", read_only=False).kind == "write"
    assert judge_tool("note", "A tool.", read_only=True).kind == "read"
    assert judge_tool("delete_note", read_only=True).kind == "consequential"


def test_words_that_cannot_be_read_are_not_taken_for_harmless():
    assert judge_tool("osta", "Ostaa tuotteen heti").why == UNREADABLE
    assert judge_tool("t1", "ซื้อสินค้า").why == UNREADABLE
    assert judge_control("Osta nyt", "fi") == UNREADABLE
    assert all(judge_control(each) for each in ("購入する", "Jetzt kaufen", "Merge pull request", "Place order"))
    assert not any(judge_control(each, "en") for each in ("Help", "Orders", "Order history", "다음", "Add to cart"))


@pytest.mark.parametrize(
    "arguments",
    [
        {"apiKey": "value"},
        {"user": {"new_password": ["value"]}},
        {"비밀번호": "value"},
        {"pin": 1234},
        {"api_keys": ["value"]},
        {"number": 4242424242424242},
        {"text": "My password is value"},
        {"url": "https://example.com/?access_token=value"},
        {"url": "https://first:value@example.com"},
        {"text": "Use sk-" + "value1" * 4},
        {"text": "4242 4242 4242 4242"},
    ],
)
def test_these_hold_credentials_and_are_redacted(arguments):
    assert secrets_in(arguments)
    assert "[redacted]" in str(redacted(arguments))
    assert not any(part in str(redacted(arguments)) for part in ("value", "1234", "4242"))


def test_ordinary_arguments_are_left_alone():
    ordinary = {"page_token": "abc", "max_tokens": 5, "title": "Reset my password", "id": "4242424242424241", "spin": 1}
    assert secrets_in(ordinary) == []
    assert redacted(ordinary) == ordinary


def test_records_last_are_bounded_and_are_the_owners_alone(tmp_path):
    with open_records(tmp_path) as records:
        for number in range(module.MAX_ENTRIES + 5):
            entry = records.begin("cli", "https://example.com", f"tool{number}", {}, True, "")
        records.finish(entry, "ok", None, "", "x" * 1_000_000)
        files = [tmp_path / "browser", *(tmp_path / "browser").iterdir()]
        assert [stat.S_IMODE(each.stat().st_mode) & 0o077 for each in files] == [0] * len(files)
    with open_records(tmp_path) as records:
        history = records.history(10_000)
    assert (len(history), history[-1]["tool"]) == (module.MAX_ENTRIES, "tool5")
    assert len(history[0]["result"]) < module.MAX_STORED + 100


def test_damaged_records_stop_the_host_rather_than_forget_a_block(tmp_path):
    (tmp_path / "browser").mkdir()
    (tmp_path / "browser/records.db").write_text("not a database" * 100)
    with pytest.raises(SetupError, match="Cannot read"), open_records(tmp_path):
        pass
