package flights

var ArchivedFrames = archivedFrames
