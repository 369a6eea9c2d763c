"""What a person does on the pages."""

from playwright.sync_api import expect

from tests.services import wait_for

_FIND_MARK = """([lane, text]) => {
  const chart = document.getElementById("timeline"), box = chart.getBoundingClientRect();
  const { xaxis, yaxis } = chart._fullLayout;
  for (const trace of chart.data.filter((trace) => trace.name === lane)) {
    const n = trace.hovertext.findIndex((hover) => hover.includes(text));
    if (n >= 0) return [box.x + xaxis._offset + xaxis.l2p(trace.x[n]), box.y + yaxis._offset + yaxis.l2p(trace.y[n])];
  }
}"""


def upload(page, turnline, *paths):
    """Send files through the form, and open the first session."""
    page.goto(turnline.url + "/upload/")
    page.set_input_files("input[type=file]", paths)
    page.locator(".result.good a").first.click(timeout=120_000)
    wait_for_chart(page)


def wait_for_chart(page, showing=""):
    expect(page.locator(f"#timeline[data-drawn*='{showing or 'width'}']")).to_be_visible()


def mark(page, lane, text):
    place = page.evaluate(_FIND_MARK, [lane, text])
    assert place, f"the {lane} lane has no mark with {text!r}"
    return place


def hover_mark(page, lane, text):
    def hovering():
        # A redraw drops the label, so the mouse moves until one stays.
        x, y = mark(page, lane, text)
        page.mouse.move(x + 1, y)
        page.mouse.move(x, y)
        page.wait_for_timeout(150)
        return text in "".join(page.locator(".hovertext").all_text_contents())

    wait_for(hovering, f"the label of {text!r}", 20)


def click_mark(page, lane, text):
    hover_mark(page, lane, text)
    page.mouse.down()
    page.mouse.up()


def drag(page, start, end):
    """Across the timeline, between two fractions of its width."""
    box = page.locator("#timeline .nsewdrag").bounding_box()
    page.mouse.move(box["x"] + start * box["width"], box["y"] + 8)
    page.mouse.down()
    page.mouse.move(box["x"] + end * box["width"], box["y"] + 8, steps=5)
    page.mouse.up()
    wait_for_chart(page, "from")


def shown_range(page):
    return page.evaluate("document.getElementById('timeline').layout.xaxis.range")
