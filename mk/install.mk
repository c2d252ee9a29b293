# Installs the command, the library and their manuals.

VERSION = $(shell sed -n 's/^.define HP_VERSION "\(.*\)"/\1/p' include/hotpickle.h)
MANUALS = $(addprefix share/,man/man1/hotpickle.1 bash-completion/completions/hotpickle \
    zsh/site-functions/_hotpickle)
INSTALLED = bin/hotpickle lib/libhotpickle.a include/hotpickle.h lib/pkgconfig/hotpickle.pc $(MANUALS)
TARGET = $(DESTDIR)$(PREFIX)

.PHONY: manuals install uninstall
manuals: $(addprefix $(BUILD)/,$(MANUALS))

# The first folder below share/ starts with the manual's kind.
$(BUILD)/share/%: $(BUILD)/hotpickle
	@$(call say,MANUAL,$@) && mkdir -p $(@D)
	$(Q)$< manual $(firstword $(subst -, ,$(subst /, ,$*))) > $@

$(BUILD)/hotpickle.pc: $(BUILD)/python_build.h FORCE
	$(Q)printf '%s\n' 'prefix=$(subst $() ,\ ,$(PREFIX))' '' 'Name: hotpickle' \
	    'Description: Finds where a Python program spends its time, from any profile of it' \
	    'Version: $(VERSION)' 'Cflags: -I$${prefix}/include' \
	    "Libs: -L\$${prefix}/lib -lhotpickle $(LIBS) -pthread" > $@

install: all manuals $(BUILD)/hotpickle.pc
	@$(call say,INSTALL,"$(TARGET)")
	$(Q)for file in $(INSTALLED); do mkdir -p "$(TARGET)/$${file%/*}" || exit; done
	$(Q)install -m 755 $(BUILD)/hotpickle "$(TARGET)/bin"
	$(Q)install -m 644 $(BUILD)/libhotpickle.a "$(TARGET)/lib"
	$(Q)install -m 644 include/hotpickle.h "$(TARGET)/include"
	$(Q)install -m 644 $(BUILD)/hotpickle.pc "$(TARGET)/lib/pkgconfig"
	$(Q)for file in $(MANUALS); do install -m 644 $(BUILD)/$$file "$(TARGET)/$$file" || exit; done

uninstall:
	$(Q)for file in $(INSTALLED); do rm -f "$(TARGET)/$$file"; done
