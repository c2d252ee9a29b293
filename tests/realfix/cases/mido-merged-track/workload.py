from mido import Message, MidiFile, MidiTrack

SONG = MidiFile()
for channel in range(4):
    SONG.tracks.append(
        MidiTrack(
            Message("note_on", channel=channel, note=40 + n % 40, time=30) for n in range(1500)
        )
    )
SONG.save("song.mid")


def run():
    return [len(track) for track in MidiFile("song.mid").tracks]
