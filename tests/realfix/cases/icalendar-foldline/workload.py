from icalendar import Calendar, Event

CALENDAR = Calendar()
for number in range(640):
    event = Event()
    event.add("summary", f"Meeting {number}")
    event.add("description", "Go through the open points of the last meeting. " * 40)
    CALENDAR.add_component(event)


def run():
    return CALENDAR.to_ical()
